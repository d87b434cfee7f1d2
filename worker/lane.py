"""One job at a time: claim it, have a child process run it, and keep its lease meanwhile."""

import multiprocessing
import signal
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import structlog
from sqlalchemy import select

from store import jobs
from store.database import UNAVAILABLE, reading
from store.groups import Offer, Seat
from store.jobs import Attempt
from store.problems import Problem
from store.settings import settings
from store.tables.base import Now
from store.tables.jobs import JobRow
from worker import runner
from worker.memory import MemoryWatch, out_of_memory
from worker.network import free_port


class Child:
    """A fresh interpreter, because a process forked after JAX has found its devices hangs."""

    def __init__(self, use_gpus: bool) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=runner.main, args=[theirs, use_gpus], name="contopic-runner")
        self._process.start()
        self.platform: str | None = None  # "cpu" or "gpu", once it has started
        theirs.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    @property
    def was_killed(self) -> bool:
        return self._process.exitcode == -signal.SIGKILL

    def started(self, seconds: float | None) -> bool:
        """Wait at most this long for it to find its devices, after which it can take a job."""
        if self.platform is None and self._pipe.poll(seconds):
            self.platform = self._receive()
        return self.platform is not None

    @property
    def pid(self) -> int:
        return self._process.pid or 0

    def begin(self, attempt: Attempt, seat: Seat | None) -> MemoryWatch:
        """Have it run an attempt, alone or in a group."""
        watch = MemoryWatch(self.pid)
        with suppress(BrokenPipeError):  # `failure` will tell that it has died.
            self._pipe.send((attempt, seat))
        return watch

    def ended(self, seconds: float) -> bool:
        """Wait at most this long for the attempt to end."""
        return self._pipe.poll(seconds)

    def failure(self) -> str:
        """Why the attempt that has ended should be repeated; empty if it should not."""
        if (answer := self._receive()) is not None:
            return answer
        code = self._process.exitcode or 0
        return f"its process died ({signal.strsignal(-code) if code < 0 else f'exit status {code}'})"

    def kill(self) -> None:
        """End it at once."""
        self._process.kill()
        self._process.join()

    def _receive(self) -> str | None:
        """Its next message, or None if it has died."""
        try:
            return self._pipe.recv_bytes().decode()
        except (EOFError, OSError):
            self._process.join(1)
            self.kill()
            return None


RENEW_SECONDS = 0.5
# When so many children in a row have died as they started, jobs are told so instead of waiting for ever.
MAX_FAILED_STARTS = 3

log = structlog.get_logger()


class Lane:
    """Runs the jobs of these queues, and with `kinds` only such jobs, until `stopping` is set."""

    def __init__(
        self, queues: Sequence[str], stopping: threading.Event, kinds: Collection[str] | None = None
    ) -> None:
        self._queues, self._stopping, self._kinds = queues, stopping, kinds
        self._failed_starts = 0
        joins_groups = settings().worker_address and not kinds and not settings().embedded
        self._offer = Offer(queues, free_port) if joins_groups else None
        self.child: Child | None = None
        self.busy_since: float | None = None

    def open(self) -> Child:
        """Its child, which is started or replaced if need be."""
        if self.child is None or not self.child.alive:
            self.child = Child(use_gpus="gpu" in self._queues)
        return self.child

    def close(self) -> None:
        """End its child, and take back any offer."""
        if self._offer:
            with suppress(*UNAVAILABLE):
                self._offer.withdraw()
        if self.child:
            self.child.kill()
            self.child = None

    def has_work(self) -> bool:
        """Whether there is a job that it could take."""
        with suppress(*UNAVAILABLE):
            return jobs.any_free(self._queues, self._kinds)
        return False

    def work(self, on_claim: Callable[[], None] = lambda: None) -> bool:
        """Run one job, if there is one."""
        try:
            if (child := self._started_child()) and (claimed := self._claim()):
                job, seat = claimed
                on_claim()
                self.busy_since = time.monotonic()
                with structlog.contextvars.bound_contextvars(
                    job_id=job.id, kind=job.kind, attempt=job.attempt
                ):
                    self._attempt(job, seat, child)
                return True
        except Exception:
            log.warning("cannot work just now", exc_info=True)
        finally:
            self.busy_since = None
        return False

    def _claim(self) -> tuple[JobRow, Seat | None] | None:
        if self._offer:
            return self._offer.claim()
        job = jobs.claim(self._queues, self._kinds)
        return (job, None) if job else None

    def _started_child(self) -> Child | None:
        """A job is claimed only for a child that can run it at once, since another may be ready sooner."""
        child = self.open()
        while child.alive and not self._stopping.is_set():
            if child.started(RENEW_SECONDS):
                self._failed_starts = 0
                return child
        if child.alive:
            return None
        log.warning("runner died as it started", cause=child.failure())
        self._failed_starts += 1
        return child if self._failed_starts >= MAX_FAILED_STARTS else None

    def _attempt(self, job: JobRow, seat: Seat | None, child: Child) -> None:
        attempt, started = Attempt(job.id, job.attempt), time.monotonic()
        if job.failures_in_a_row >= settings().max_attempts:
            tried = f"The job was tried {job.failures_in_a_row} times without getting further"
            remedy = "Check the worker's memory, disk and log, and ask again."
            attempt.fail(Problem(500, f"{tried}; the last time, {job.last_failure}. {remedy}"))
            return
        log.info("job started", runner=child.pid, **seat._asdict() if seat else {})
        memory = child.begin(attempt, seat)
        if not self._watch(attempt, child, memory):
            child.kill()
        elif failure := child.failure():
            log.warning("job interrupted", cause=failure)
            if child.was_killed and memory.ran_out():
                attempt.fail(out_of_memory())
            else:
                attempt.release(failure)
        log.info("job left", seconds=round(time.monotonic() - started, 3))

    def _watch(self, attempt: Attempt, child: Child, memory: MemoryWatch) -> bool:
        """Keep the lease until the child ends the attempt (true), or has to be replaced (false)."""
        while not child.ended(RENEW_SECONDS):
            if self._stopping.is_set():
                child.kill()
                attempt.release()
                return False
            if excess := memory.excess():
                child.kill()
                attempt.fail(excess)
                return False
            # The child notices a lost job at its next write, and then stays warm.
            if not self._keep(attempt) and not child.ended(RENEW_SECONDS):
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
