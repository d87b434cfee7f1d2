"""Giving one job to several workers at once.

Idle workers that have an address register in the database, each with an offer. A job for N workers starts
once one of them can reserve all N at once. So no worker ever waits for a group to fill.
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
FRESH_SECONDS = 3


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
            session.execute(select(OfferRow.id).order_by(OfferRow.id).with_for_update())
            if taken := self._given(session):
                return taken
            others = [each for each in _idle_offers(session) if each.release == self.release]
            idle = {queue: [each for each in others if queue in each.queues] for queue in self.queues}
            job = jobs.take(session, {queue: 1 + len(others) for queue, others in idle.items()})
            if job is None:
                session.add(
                    OfferRow(id=self.id, queues=list(self.queues), release=self.release, seen_at=Now())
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


def idle_workers(session: Session, queue: str) -> int:
    """How many workers of this queue could join a group now."""
    return sum(queue in offer.queues for offer in _idle_offers(session))


def _idle_offers(session: Session) -> Sequence[OfferRow]:
    """The offers that no job has taken, and whose workers still renew them."""
    is_idle = OfferRow.assignment.is_(None) & (OfferRow.seen_at > Now() - FRESH_SECONDS)
    return session.scalars(select(OfferRow).where(is_idle).order_by(OfferRow.id)).all()
