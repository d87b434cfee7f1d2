"""The processes that cut a large corpus, when one of them or their runner dies."""

import signal
import subprocess
import sys
from concurrent.futures.process import BrokenProcessPool
from unittest.mock import Mock

from worker import runner

# Once the second call has returned, one process of the pool sleeps and the other is idle.
BUSY_POOL = """
import os, time
from engine.processes import follow_parent, process_pool

follow_parent()
with process_pool(2) as pool:
    pool.submit(time.sleep, 600)
    pool.submit(os.getpid).result()
    {fault}
"""


def after(fault):
    """It returns only when every process that shares the script's output has ended."""
    script = BUSY_POOL.format(fault=fault)
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)


def test_they_end_with_a_killed_runner():
    assert after("os.kill(os.getpid(), 9)").returncode == -signal.SIGKILL


def test_the_death_of_one_ends_the_others():
    assert "BrokenProcessPool" in after("pool.submit(os._exit, 1).result()").stderr


def test_the_job_is_then_tried_again(monkeypatch):
    monkeypatch.setattr(runner, "_admit", Mock(side_effect=BrokenProcessPool))
    attempt = Mock()
    assert runner._run(attempt, None) == "a process that cut its text died"
    attempt.fail.assert_not_called()
