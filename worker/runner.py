"""The child process that runs jobs. It stays warm between them, with JAX imported and its code compiled."""

import gc
import multiprocessing
import os
import pkgutil
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection

import structlog
from sqlalchemy import select

from engine.em.allocator import release_freed_memory
from engine.errors import InputError
from store import logs
from store.database import UNAVAILABLE, reading
from store.jobs import Attempt
from store.problems import Problem
from store.products import unusable
from store.settings import settings
from store.tables.jobs import JobRow, NeedRow
from worker import scratch
from worker.job import Job, Superseded

KINDS = {
    "read": "worker.reading:read",
    "train": "worker.training:train",
    "tag": "worker.tagging:tag",
    "evaluate": "worker.evaluation:evaluate",
    "compare": "worker.comparison:compare",
}
# A runner that has been idle for so long gives its spare memory back.
RELEASE_SECONDS = 10

log = structlog.get_logger()


def main(supervisor: Connection) -> None:
    """Run each attempt that the supervisor names, and answer with why it should be repeated, if it should."""
    # The supervisor decides when this process ends, unless it dies first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    logs.configure()
    scratch.claim()
    _warm_up()
    _rehearse(supervisor)
    while True:
        job_id, number = supervisor.recv_bytes().decode().split()
        with structlog.contextvars.bound_contextvars(job_id=job_id, attempt=int(number)):
            supervisor.send_bytes(_run(Attempt(job_id, int(number))).encode())
        if not supervisor.poll(RELEASE_SECONDS):
            release_freed_memory()


def _warm_up() -> None:
    """Pay for the imports while no job waits. The supervisor imports this module too, but not JAX."""
    from engine.em import devices

    devices.configure(settings().cache_dir, training=True)
    for function in KINDS.values():
        pkgutil.resolve_name(function)
    devices.mesh()
    gc.freeze()


def _rehearse(supervisor: Connection) -> None:
    """Until the first job comes, do what would slow it down."""
    from worker import rehearsal

    try:
        steps = rehearsal.steps()
        while not supervisor.poll():
            next(steps)
    except StopIteration:
        gc.freeze()
        log.info("warm")
    except Exception:
        log.exception("rehearsal crashed")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(attempt: Attempt) -> str:
    try:
        if problem := _outcome(attempt):
            attempt.fail(problem)
    except Superseded:
        log.info("job superseded")
    except UNAVAILABLE:
        log.exception("database unavailable")
        return "the database was unreachable or out of space"
    return ""


def _outcome(attempt: Attempt) -> Problem | None:
    try:
        row = _admit(attempt)
        function: Callable[[Job], None] = pkgutil.resolve_name(KINDS[row.kind])
        function(Job(row))
    except Problem as problem:
        return problem
    except InputError as error:
        return Problem(422, str(error))
    except MemoryError:
        return Problem(507, "The worker ran out of memory. Ask for fewer topics or words, or give it more.")
    except UNAVAILABLE:
        raise
    except Exception as error:
        log.exception("job crashed")
        return Problem(500, f"The job met an internal error ({type(error).__name__}). See the worker's log.")
    return None


def _admit(attempt: Attempt) -> JobRow:
    """The job's row, unless there is a reason not to run it."""
    needed = (
        select(JobRow).join(NeedRow, NeedRow.needed_id == JobRow.id).where(NeedRow.job_id == attempt.job_id)
    )
    with reading() as session:
        row = session.get_one(JobRow, attempt.job_id)
        broken = session.scalar(needed.where(NeedRow.must_succeed, JobRow.status != "succeeded").limit(1))
    if row.attempt != attempt.number:
        raise Superseded
    if broken:
        raise unusable(broken)
    return row
