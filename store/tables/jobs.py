"""Jobs, what they wait for and what they report."""

from typing import Literal

from sqlalchemy import BigInteger, ForeignKey, Text, false
from sqlalchemy.orm import Mapped, mapped_column

from store.tables.base import Json, Now, Row, new_id

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ACTIVE = ("queued", "running")
# The kinds of job that change a corpus's documents, and all that change the corpus or its taggings.
DOCUMENT_KINDS = ("add", "erase")
CHANGING_KINDS = (*DOCUMENT_KINDS, "catch_up")


class JobRow(Row):
    """The truth about a job. Whoever holds its latest `attempt` may write for it."""

    __tablename__ = "jobs"

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("job"))
    kind: Mapped[str]
    subject_id: Mapped[str]
    payload: Mapped[Json] = mapped_column(default=dict)
    queue: Mapped[str] = mapped_column(default="cpu")
    workers: Mapped[int] = mapped_column(default=1, server_default="1")
    status: Mapped[Status] = mapped_column(Text, default="queued", index=True)
    progress: Mapped[Json] = mapped_column(default=dict)
    error: Mapped[Json | None]
    result: Mapped[Json | None]  # of a job that makes no product
    attempt: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    failures_in_a_row: Mapped[int] = mapped_column(default=0, server_default="0")  # since the last checkpoint
    last_failure: Mapped[str | None]
    checkpoint: Mapped[int | None] = mapped_column(BigInteger)
    lease_until: Mapped[float] = mapped_column(default=0)
    progressed_at: Mapped[float | None]
    created_at: Mapped[float] = mapped_column(default=Now())
    started_at: Mapped[float | None]
    finished_at: Mapped[float | None]


class NeedRow(Row):
    """A job waits for the job that it needs, whose product cannot be deleted meanwhile.

    One that `is_part` of the job is cancelled with it.
    """

    __tablename__ = "job_needs"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    needed_id: Mapped[str] = mapped_column(
        ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    must_succeed: Mapped[bool]
    is_part: Mapped[bool] = mapped_column(default=False, server_default=false())


class OfferRow(Row):
    """An idle worker that would join a group. `assignment` is the job, attempt and seat that it was given."""

    __tablename__ = "offers"

    id: Mapped[str] = mapped_column(primary_key=True)
    queues: Mapped[list[str]]
    release: Mapped[str]
    seen_at: Mapped[float]
    assignment: Mapped[Json | None]


class EventRow(Row):
    """Something that a job reported, numbered from 1."""

    __tablename__ = "job_events"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[Json]
    created_at: Mapped[float]


class AnswerRow(Row):
    """The answer given to a request with an Idempotency-Key."""

    __tablename__ = "answers"

    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    body: Mapped[Json]
    created_at: Mapped[float] = mapped_column(default=Now(), index=True)
