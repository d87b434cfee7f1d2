"""Workers that die, freeze or are told to stop."""

import os
import signal
import sys
from pathlib import Path

import pytest

from store import tempdirs
from tests.harness.backends import until
from tests.harness.service import Service


def passes_of_attempt(victim, accepted, attempt):
    events = victim.api.json(f"/v1/jobs/{accepted['job_id']}/events", limit=1000)["items"]
    return [event["done"] for event in events if event["attempt"] == attempt]


def test_a_killed_workers_job_resumes_from_its_checkpoint(victim):
    accepted, _ = victim.interrupt()
    victim.service.kill(victim.worker)
    victim.replace_worker()
    assert victim.ends_well(accepted)
    assert passes_of_attempt(victim, accepted, 2)[0] > 1


def test_a_stopped_worker_hands_its_job_back(victim):
    worker, (accepted, runner) = victim.worker, victim.interrupt()
    worker.terminate()
    assert worker.wait(60) == 0
    assert not any(log.stat().st_size for log in victim.service.folder.glob("*.db-wal"))
    assert (victim.field(accepted, "status"), victim.field(accepted, "failures")) == ("queued", 0)
    assert not runner.is_running()
    victim.replace_worker()
    assert victim.ends_well(accepted)


@pytest.mark.parametrize(
    ("moment", "ending"),
    [
        ("between_transactions", "job superseded"),
        ("with_an_empty_folder", "job superseded"),
        ("with_rows_locked", "database unavailable"),
    ],
)
def test_a_frozen_worker_that_wakes_publishes_nothing(cluster, moment, ending):
    frozen, (accepted, runner) = cluster.worker, cluster.interrupt(moment)
    os.killpg(frozen.pid, signal.SIGSTOP)
    cluster.spawn("worker")
    assert cluster.ends_well(accepted)
    assert cluster.collects_leftovers()
    job = f"/v1/jobs/{accepted['job_id']}"
    before = cluster.api.json(job), passes_of_attempt(cluster, accepted, 1)
    # The supervisor stays frozen, so that only the guards on the runner's own writes can stop it.
    runner.resume()
    until(lambda: any(accepted["job_id"] in line for line in cluster.service.logged(ending)))
    assert (cluster.api.json(job), passes_of_attempt(cluster, accepted, 1)) == before
    assert cluster.ends_well(accepted)
    cluster.service.kill(frozen)


def test_a_job_that_keeps_killing_its_process_fails_with_the_reason(cluster):
    accepted = cluster.order(regularizers=[{"name": "killing"}])
    detail = cluster.api.wait(accepted["job_id"])["error"]["detail"]
    assert "2 times" in detail
    assert "Killed" in detail
    assert cluster.api.get(f"/v1/models/{accepted['id']}/topics").status_code == 409


def test_a_job_that_gets_further_between_faults_keeps_its_attempts(alone):
    accepted, runner = alone.interrupt()
    first = alone.field(accepted, "checkpoint")
    runner.kill()
    runner = alone.runner_of(accepted, attempt=2)
    until(lambda: alone.field(accepted, "checkpoint") != first, pause=0)
    runner.kill()
    assert alone.ends_well(accepted)
    assert alone.field(accepted, "failures") == alone.service.settings["max_attempts"]


def test_jobs_learn_that_the_runner_cannot_start(tmp_path):
    with Service(tmp_path, quick_start=False, warm_up=False, max_attempts=1) as service:
        (tmp_path / "sitecustomize.py").write_text(
            "import os, sys\nif '--multiprocessing-fork' in sys.orig_argv: os._exit(7)"
        )
        service.variables["PYTHONPATH"] = str(tmp_path)
        api = service.start().api
        job = api.wait(api.json("/v1/corpora", {"documents": ["cat"]})["job_id"])
        assert "exit status 7" in job["error"]["detail"]


def test_cancelling_frees_a_worker_whose_job_hangs(cluster):
    accepted, runner = cluster.interrupt()
    cluster.api.json(f"/v1/jobs/{accepted['job_id']}/cancel", {})
    until(lambda: not runner.is_running(), 30)
    assert cluster.api.upload(["cat dog"])


def test_a_job_that_makes_no_progress_fails(cluster):
    accepted, runner = cluster.interrupt()
    cluster.service.sql("UPDATE jobs SET progressed_at = 0 WHERE id = :id", id=accepted["job_id"])
    assert "no progress" in cluster.api.wait(accepted["job_id"])["error"]["detail"]
    until(lambda: not runner.is_running(), 30)


def test_what_lost_attempts_wrote_is_collected(victim):
    accepted, runner = victim.interrupt()
    runner.resume()
    victim.api.json(f"/v1/jobs/{accepted['job_id']}/cancel", {})
    assert victim.api.delete(f"/v1/models/{accepted['id']}").status_code == 204
    assert victim.collects_leftovers()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_the_temporary_files_of_a_killed_runner_are_collected(alone):
    accepted = alone.api.json("/v1/corpora", {"documents": ["cat dog"]})
    alone.api.finish(accepted)
    runner = alone.runner_of(accepted)
    opened = (path.readlink() for path in Path(f"/proc/{runner.pid}/fd").iterdir() if path.exists())
    [folder] = [path for path in opened if path.name.startswith(tempdirs.PREFIX)]
    (folder / "upload").write_text("cat dog")
    tempdirs.collect()
    assert folder.exists()
    runner.kill()
    until(lambda: not folder.exists(), 30)
