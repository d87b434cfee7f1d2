"""The child process that runs jobs. It stays warm between them, with JAX imported and its code compiled."""

import gc
import os
import pkgutil
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from errno import ENOSPC
from multiprocessing.connection import Connection

import structlog
from sqlalchemy import select

from engine.corpus.group import ALONE, Group
from engine.em.allocator import release_freed_memory
from engine.errors import InputError
from engine.processes import follow_parent
from store import logs, tempdirs
from store.database import UNAVAILABLE, reading
from store.folders import MissingFile
from store.groups import Seat
from store.jobs import Attempt
from store.problems import Problem
from store.products import unusable
from store.settings import settings
from store.tables.jobs import JobRow, NeedRow
from worker.job import Interrupted, Job, Superseded
from worker.memory import is_out_of_memory, out_of_memory
from worker.network import Network

# A short job may run beside another, in a second runner, so that it never waits behind a training.
SHORT_KINDS = {
    "read": "worker.jobs.read:read",
    "add": "worker.jobs.add:add",
    "erase": "worker.jobs.erase:erase",
    "tag": "worker.jobs.tag:tag",
    "catch_up": "worker.jobs.tag:catch_up",
    "watch": "worker.jobs.watch:watch",
    "evaluate": "worker.jobs.evaluate:evaluate",
    "edit": "worker.jobs.edit:edit",
    "discover": "worker.jobs.discover:find_themes",
    "compare": "worker.jobs.compare:compare",
}
KINDS = {"train": "worker.jobs.train:train", "name": "worker.jobs.name:write_names", **SHORT_KINDS}
# A runner that has been idle for so long gives its spare memory back.
RELEASE_SECONDS = 10
# Time for the supervisor to claim a job that is already waiting, which a step of the warm-up would delay.
CLAIM_SECONDS = 0.2
NO_GPU = "JAX finds no GPU. Install contopic with its `cuda` extra and check `nvidia-smi`"

log = structlog.get_logger()


def main(supervisor: Connection, use_gpus: bool) -> None:
    """Tell the supervisor the platform of the devices, then run each attempt that it names.

    The answer to an attempt is why it should be repeated, or empty.
    """
    follow_parent()
    logs.configure()
    tempdirs.claim()
    supervisor.send_bytes(_import_jobs(use_gpus).encode())
    if settings().warm_up:
        _warm_up(supervisor)
    while True:
        attempt, seat = supervisor.recv()
        with structlog.contextvars.bound_contextvars(job_id=attempt.job_id, attempt=attempt.number):
            supervisor.send_bytes(_run(attempt, seat).encode())
        if not supervisor.poll(RELEASE_SECONDS):
            release_freed_memory()


def _import_jobs(use_gpus: bool) -> str:
    """Import all jobs, and give the devices' platform. The supervisor imports this module, but not JAX."""
    gc.disable()  # Collecting among the imports takes a sixth of their time.
    from engine.em import devices

    devices.configure(settings().cache_dir, training=True, use_gpus=use_gpus)
    for function in KINDS.values():
        pkgutil.resolve_name(function)
    gc.freeze()
    gc.enable()
    return devices.mesh().devices[0].platform


def _warm_up(supervisor: Connection) -> None:
    """Until the first job comes, do what would slow it down."""
    from worker import warmup

    if supervisor.poll(CLAIM_SECONDS):
        return
    try:
        steps = warmup.steps()
        while not supervisor.poll():
            next(steps)
    except StopIteration:
        gc.freeze()
        log.info("warm", runner=os.getpid())
    except Exception:
        log.exception("warm-up crashed")


def _run(attempt: Attempt, seat: Seat | None) -> str:
    network, has_succeeded = Network(seat) if seat else None, False
    try:
        if problem := _outcome(attempt, network or ALONE):
            attempt.fail(problem)
        has_succeeded = problem is None
    except Superseded:
        log.info("job superseded")
    except Interrupted as cause:
        return str(cause)
    except UNAVAILABLE:
        log.exception("database unavailable")
        return "the database was unreachable or out of space"
    finally:
        # Only now, or the other members would hand back a job that has failed for good.
        if network:
            network.leave(in_good_order=has_succeeded)
    return ""


def _outcome(attempt: Attempt, group: Group) -> Problem | None:
    try:
        row = _admit(attempt)
        function: Callable[[Job], None] = pkgutil.resolve_name(KINDS[row.kind])
        function(Job(row, group))
    except MissingFile as error:
        raise Interrupted("what it was reading was deleted or rewritten") from error
    except BrokenExecutor as error:
        raise Interrupted("a process that cut its text died") from error
    except Problem as problem:
        return problem
    except InputError as error:
        return Problem(422, str(error))
    except (Interrupted, *UNAVAILABLE):
        raise
    except Exception as error:
        if is_out_of_memory(error):
            return out_of_memory()
        if isinstance(error, OSError) and error.errno == ENOSPC:
            return Problem(
                507, "The worker's disk is too full for the job's temporary files. Free space in TMPDIR."
            )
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
    if row.queue == "gpu":
        _require_gpu()
    return row


def _require_gpu() -> None:
    """An embedded service takes the jobs of both queues, whatever devices it has."""
    from engine.em import devices

    if devices.on_cpu():
        raise Problem(422, f"The job asks for the gpu queue, but {NO_GPU}, or leave `queue` out.")
