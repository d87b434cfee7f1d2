"""Giving one job to several workers at once.

An idle worker that has an address keeps an offer in the database. Whoever claims a job for N workers takes
N − 1 offers in the same transaction, or leaves the job. So no worker ever waits for a group to fill.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from store import jobs, wakeups
from store.database import writing
from store.jobs import Attempt
from store.tables.base import Now, new_id
from store.tables.jobs import JobRow, OfferRow

MAX_WORKERS = 256
# An idle worker renews its offer every second.
FRESH_SECONDS, KEPT_SECONDS = 3, 600


class Seat(NamedTuple):
    """A worker's place in a group. The leader has rank 0, and listens at `coordinator`, a host and port."""

    rank: int
    size: int
    coordinator: str


@dataclass(frozen=True)
class Offer:
    """A worker's readiness to join a group. Only workers of one release form one."""

    queues: Sequence[str]
    free_port: Callable[[], str]  # gives a host and port at which this worker could lead
    id: str = field(default_factory=lambda: new_id("offer"))
    release: str = version("contopic")

    def claim(self) -> tuple[JobRow, Seat | None] | None:
        """The job that this worker was given, or else the oldest that enough workers are idle for."""
        with writing(final=False) as session:
            # In one order, so that two claims wait for each other instead of deadlocking.
            offers = session.scalars(select(OfferRow).order_by(OfferRow.id).with_for_update()).all()
            now = session.execute(select(Now())).scalar_one()
            if taken := self._given(session):
                return taken
            idle = {
                queue: [each for each in offers if self._can_join(each, queue, now)] for queue in self.queues
            }
            job = jobs.take(session, {queue: 1 + len(others) for queue, others in idle.items()})
            if job is None:
                session.execute(
                    delete(OfferRow).where(OfferRow.seen_at < now - KEPT_SECONDS, OfferRow.id != self.id)
                )
                session.merge(
                    OfferRow(id=self.id, queues=list(self.queues), release=self.release, seen_at=now)
                )
                return None
            followers = idle[job.queue][: job.workers - 1]
            seat = Seat(0, 1 + len(followers), self.free_port()) if followers else None
            for rank, follower in enumerate(followers, 1):
                assert seat
                follower.assignment = {
                    "job_id": job.id,
                    "attempt": job.attempt,
                    "seat": [*seat._replace(rank=rank)],
                }
        for _ in followers:
            wakeups.wake(job.queue)
        return job, seat

    def withdraw(self) -> None:
        """Take the offer back, and hand back any job that it was just given."""
        with writing(final=False) as session:
            taken = self._given(session)
        if taken:
            Attempt(taken[0].id, taken[0].attempt).release()

    def _given(self, session: Session) -> tuple[JobRow, Seat] | None:
        """Removes the offer. Gives the job that it was taken for, if that attempt still runs."""
        given = session.scalar(delete(OfferRow).filter_by(id=self.id).returning(OfferRow.assignment))
        job = session.get(JobRow, given["job_id"]) if given else None
        if given and job and (job.attempt, job.status) == (given["attempt"], "running"):
            return job, Seat(*given["seat"])
        return None

    def _can_join(self, other: OfferRow, queue: str, now: float) -> bool:
        is_idle = other.assignment is None and other.seen_at > now - FRESH_SECONDS
        return is_idle and other.id != self.id and other.release == self.release and queue in other.queues


def idle_workers(session: Session, queue: str) -> int:
    """How many workers of this queue could join a group now."""
    idle = select(OfferRow.queues).where(
        OfferRow.assignment.is_(None), OfferRow.seen_at > Now() - FRESH_SECONDS
    )
    return sum(queue in queues for queues in session.scalars(idle))
