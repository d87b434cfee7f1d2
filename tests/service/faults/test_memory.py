"""Jobs that need more memory than they may have, or than there is."""

import os
import threading
from unittest.mock import Mock

import pytest

from worker import lane, memory


@pytest.mark.parametrize(
    ("regularizer", "cause"), [("oversized", "ran out of memory"), ("growing", "CONTOPIC_MAX_JOB_BYTES")]
)
def test_a_job_that_outgrows_memory_says_so_and_is_not_repeated(alone, regularizer, cause):
    job = alone.api.wait(alone.order(regularizers=[{"name": regularizer}])["job_id"])
    assert (job["error"]["status"], job["attempt"]) == (507, 1)
    assert cause in job["error"]["detail"]


@pytest.mark.parametrize(("kernel_kills", "endings"), [([4, 5], ["fail"]), ([4, 4], ["release"])])
def test_only_a_kill_by_the_kernel_counts_as_running_out(monkeypatch, kernel_kills, endings):
    """No test can exhaust a machine, so the kernel's count of its kills is a stand-in, and so is the job."""
    attempt = Mock(job_id="job", number=1)
    job = Mock(failures_in_a_row=0)
    child = Mock(was_killed=True, begin=lambda *_: memory.MemoryWatch(os.getpid()))
    monkeypatch.setattr(memory, "kernel_kills", iter(kernel_kills).__next__)
    monkeypatch.setattr(lane, "Child", lambda use_gpus: child)
    monkeypatch.setattr(lane, "Attempt", lambda *_: attempt)
    monkeypatch.setattr(lane.jobs, "claim", lambda *_: job)
    assert lane.Lane(["cpu"], threading.Event()).work()
    assert [name for name, *_ in attempt.method_calls] == endings
