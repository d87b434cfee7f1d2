"""A job's transitions. Each is one guarded UPDATE, so any number of processes may race."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import Select, bindparam, case, exists, false, func, or_, select, update
from sqlalchemy.orm import Session, aliased

from store import webhooks
from store.database import read_value, writing
from store.problems import Problem
from store.settings import settings
from store.tables.base import Now
from store.tables.jobs import ACTIVE, JobRow, NeedRow

REGROUPING_LEASES = 4
_AGE = select(Now() - JobRow.created_at).where(JobRow.id == bindparam("id"), JobRow.finished_at.is_(None))


@dataclass(frozen=True)
class Attempt:
    """The right to write for a job, until it ends or is claimed again."""

    job_id: str
    number: int

    def update(self, session: Session, **values: Any) -> bool:
        """Change the job's row, if it is still this attempt's."""
        mine = update(JobRow).filter_by(id=self.job_id, attempt=self.number, status="running")
        is_mine = bool(session.connection().execute(mine.values(values)).rowcount)
        if is_mine and "finished_at" in values:
            webhooks.announce_end(session, self.job_id)
        return is_mine

    def renew(self) -> bool:
        """Extend the lease, if it is still this attempt's."""
        with writing(final=False) as session:
            return self.update(session, lease_until=Now() + settings().lease_seconds)

    def release(self, failure: str | None = None) -> bool:
        """Hand the job back. A `failure` counts towards its limit of attempts."""
        counted = _failed(1) | {"last_failure": failure} if failure else {}
        return self._commit(status="queued", **counted)

    def fail(self, problem: Problem) -> bool:
        """End the job for good."""
        return self._commit(status="failed", error=problem.body(), finished_at=Now())

    def _commit(self, **values: Any) -> bool:
        with writing() as session:
            return self.update(session, **values)


def age_if_active(job_id: str) -> float | None:
    """Seconds since the job was ordered; None if it has ended, or there is no such job."""
    return read_value(_AGE, id=job_id)


def any_free(queues: Sequence[str], kinds: Collection[str] | None = None) -> bool:
    """Whether `claim` would find a job. This only reads."""
    return read_value(_oldest_free(dict.fromkeys(queues, 1), kinds)) is not None


def claim(queues: Sequence[str], kinds: Collection[str] | None = None) -> JobRow | None:
    """Take the oldest free job of these queues, and with `kinds` of one of those."""
    if not any_free(queues, kinds):
        return None
    with writing(final=False) as session:
        return take(session, dict.fromkeys(queues, 1), kinds)


def take(session: Session, idle: Mapping[str, int], kinds: Collection[str] | None = None) -> JobRow | None:
    """Begin an attempt at the oldest free job that needs no more workers than its queue has `idle`."""
    lapsed = JobRow.status == "running"
    begin = update(JobRow).values(
        status="running",
        attempt=JobRow.attempt + 1,
        **_failed(case((lapsed, 1), else_=0)),
        last_failure=case((lapsed, "its worker died or stopped answering"), else_=JobRow.last_failure),
        lease_until=Now() + settings().lease_seconds,
        progressed_at=Now(),
        started_at=func.coalesce(JobRow.started_at, Now()),
    )
    locked = _oldest_free(idle, kinds).with_for_update(skip_locked=True, key_share=True).scalar_subquery()
    return session.scalar(begin.where(JobRow.id == locked).returning(JobRow))


def cancel(session: Session, job_id: str) -> None:
    """End a job and its parts, where they have not ended yet. Their workers notice within a second."""
    parts = select(NeedRow.needed_id).filter_by(job_id=job_id, is_part=True)
    active = update(JobRow).where((JobRow.id == job_id) | JobRow.id.in_(parts), JobRow.status.in_(ACTIVE))
    for ended in session.scalars(
        active.values(status="cancelled", finished_at=Now()).returning(JobRow.id)
    ).all():
        webhooks.announce_end(session, ended)


def _oldest_free(idle: Mapping[str, int], kinds: Collection[str] | None) -> Select[str]:
    return _query_for(tuple(idle.items()), None if kinds is None else tuple(kinds))


# Workers ask several times a second, and building the query takes longer than running it.
@lru_cache
def _query_for(idle: tuple[tuple[str, int], ...], kinds: tuple[str, ...] | None) -> Select[str]:
    """A job is free if it waits for nothing, and is queued or has outlived its worker's lease."""
    job, needed = aliased(JobRow), aliased(JobRow)
    waiting = exists().where(
        NeedRow.job_id == job.id, NeedRow.needed_id == needed.id, needed.status.in_(ACTIVE)
    )
    free = (job.status == "queued") | ((job.status == "running") & (job.lease_until < Now()))
    # The model is the same for any number of workers, so a job whose worker does not return goes on without.
    is_stranded = job.progressed_at < Now() - REGROUPING_LEASES * settings().lease_seconds
    staffed = [(job.queue == queue) & ((job.workers <= count) | is_stranded) for queue, count in idle]
    oldest = select(job.id).where(free, or_(false(), *staffed), ~waiting).order_by(job.id).limit(1)
    return oldest if kinds is None else oldest.where(job.kind.in_(kinds))


def _failed(times: Any) -> dict[str, Any]:
    return {"failures": JobRow.failures + times, "failures_in_a_row": JobRow.failures_in_a_row + times}
