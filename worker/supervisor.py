"""A worker's loop: claim a job, have the child run it, and keep its lease meanwhile."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import structlog
from sqlalchemy import select

from store import garbage, jobs
from store.database import UNAVAILABLE, reading
from store.jobs import Attempt
from store.problems import Problem
from store.settings import settings
from store.tables.base import Now
from store.tables.jobs import JobRow
from store.wakeups import wakeup
from worker import scratch
from worker.child import Child

IDLE_SECONDS = 1
RENEW_SECONDS = 0.5
COLLECT_SECONDS = 5

log = structlog.get_logger()

# Set while this process's worker has nothing to do.
idle = threading.Event()


class Supervisor:
    """The same in `contopic worker` and inside an embedded `contopic serve`."""

    def __init__(self, queues: Sequence[str]) -> None:
        self._queues = queues
        self._stopping = threading.Event()
        self._child = Child()

    def run(self) -> None:
        """Work until `stop` is called."""
        threading.Thread(target=self._tidy, daemon=True).start()
        try:
            while not self._stopping.is_set():
                wakeup.clear()
                if not self._work():
                    idle.set()
                    wakeup.wait(IDLE_SECONDS)
        finally:
            self._child.kill()
            scratch.collect()

    def stop(self) -> None:
        """Hand back the job in hand, and make `run` return."""
        self._stopping.set()
        wakeup.set()

    def _work(self) -> bool:
        """Run one job, if there is one."""
        try:
            if not self._child.ready:
                self._child.kill()
                self._child = Child()
            if job := jobs.claim(self._queues):
                idle.clear()
                with structlog.contextvars.bound_contextvars(
                    job_id=job.id, kind=job.kind, attempt=job.attempt
                ):
                    self._attempt(job)
            return job is not None
        except Exception:
            log.warning("cannot work just now", exc_info=True)
            return False

    def _attempt(self, job: JobRow) -> None:
        attempt, started = Attempt(job.id, job.attempt), time.monotonic()
        if job.failures >= settings().max_attempts:
            detail = f"The job was tried {job.failures} times; the last time, {job.last_failure}."
            attempt.fail(Problem(500, f"{detail} Check the worker's memory, disk and log, and ask again."))
            return
        log.info("job started")
        self._child.begin(attempt)
        if self._watch(attempt) and (failure := self._child.failure()):
            log.warning("job interrupted", cause=failure)
            attempt.release(failure)
        log.info("job left", seconds=round(time.monotonic() - started, 3))

    def _watch(self, attempt: Attempt) -> bool:
        """Keep the lease until the child ends the attempt (true), or has to be replaced (false)."""
        while not self._child.ended(RENEW_SECONDS):
            if self._stopping.is_set():
                self._child.kill()
                attempt.release()
                return False
            # The child notices a lost job at its next write, and then stays warm.
            if not self._keep(attempt) and not self._child.ended(RENEW_SECONDS):
                return False
        return True

    def _keep(self, attempt: Attempt) -> bool:
        """Whether the attempt may go on. While the database is down, nobody else can claim it either."""
        limit = settings().stall_seconds
        with suppress(*UNAVAILABLE):
            with reading() as session:
                stalled = session.scalar(
                    select(JobRow.progressed_at < Now() - limit).filter_by(id=attempt.job_id)
                )
            if stalled:
                detail = f"The job made no progress in {limit:g} s (CONTOPIC_STALL_SECONDS)."
                attempt.fail(Problem(500, f"{detail} Ask for less, or raise the limit."))
            return attempt.renew()
        return True

    def _tidy(self) -> None:
        """Collect garbage, and leave a sign of life for health checks."""
        while not self._stopping.wait(COLLECT_SECONDS):
            with suppress(OSError):
                settings().cache_dir.mkdir(parents=True, exist_ok=True)
                (settings().cache_dir / "worker-alive").touch()
            scratch.collect()
            try:
                garbage.collect()
            except Exception:
                log.warning("cannot collect garbage just now", exc_info=True)
