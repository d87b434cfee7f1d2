"""A job as it is shown, a queued one with what it waits for."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Row, select

from app.http.errors import ProblemDetails
from store.database import reading
from store.groups import idle_workers
from store.settings import settings
from store.tables.jobs import ACTIVE, JobRow, NeedRow, Status

NAMED_JOBS = 3


class ProgressView(BaseModel):
    """How far a job is. For a model, `done` and `total` count passes; further figures may follow."""

    model_config = ConfigDict(extra="allow")

    stage: str = Field(
        "waiting",
        description="For a model: encoding, embedding, starting, training, tagging, measuring, done.",
        examples=["training"],
    )
    done: int = Field(0, examples=[12])
    total: int | None = Field(None, description="Training may converge before it.", examples=[100])
    seconds_left: float | None = Field(
        None, description="In this stage, if it runs to `total`.", examples=[3.5]
    )
    perplexity: float | None = Field(None, description="On held-out text.", examples=[3684.2])


class Event(ProgressView):
    """A moment in a job. An attempt that resumes from a checkpoint repeats the passes after it."""

    id: int = Field(examples=[13])
    attempt: int = Field(examples=[1])
    time: datetime


class JobView(BaseModel):
    """Work in the background."""

    model_config = ConfigDict(from_attributes=True)

    id: str = Field(examples=["job_6579a3c1e42c5e0a4b7713"])
    kind: str = Field(examples=["train"])
    subject_id: str = Field(description="What it makes or changes.", examples=["model_6579a3c1e42b07c1f09d2"])
    queue: str = Field(examples=["cpu"])
    workers: int = Field(description="How many workers it asks for.", examples=[1])
    status: Status
    waiting_for: str | None = Field(
        None, description="What a queued job waits for, in words: another job, or a worker.", examples=[None]
    )
    progress: ProgressView
    error: ProblemDetails | None = Field(examples=[None])
    result: dict[str, Any] | None = Field(
        description="What an addition, an erasure or a naming came to: its counts, and any `warnings`.",
        examples=[None],
    )
    attempt: int = Field(description="How often a worker has taken it.", examples=[1])
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


def explain_waits(jobs: Sequence[JobView]) -> None:
    """Set `waiting_for` in those that are queued."""
    queued = [job for job in jobs if job.status == "queued"]
    if not queued:
        return
    active = select(JobRow.id, JobRow.kind, JobRow.queue, JobRow.status).where(JobRow.status.in_(ACTIVE))
    needed = active.add_columns(NeedRow.job_id).join(NeedRow, NeedRow.needed_id == JobRow.id)
    needs, by_queue = defaultdict(list), defaultdict(list)
    with reading() as session:
        for row in session.execute(needed.where(NeedRow.job_id.in_([job.id for job in queued]))):
            needs[row.job_id].append(row)
        for row in session.execute(active.order_by(JobRow.id)):
            by_queue[row.queue, row.status].append(row)
        idle = {
            queue: idle_workers(session, queue) for queue in {job.queue for job in queued if job.workers > 1}
        }
    for job in queued:
        if job.id in needs:
            job.waiting_for = f"The result of {_names(needs[job.id])}."
        elif job.workers > 1:
            job.waiting_for = (
                f"{job.workers} idle workers of the {job.queue} queue that have CONTOPIC_WORKER_ADDRESS set. "
                f"There are {idle[job.queue]} now."
            )
        else:
            older = bisect_left(by_queue[job.queue, "queued"], job.id, key=lambda row: row.id)
            job.waiting_for = _worker(job.queue, by_queue[job.queue, "running"], older)


def _worker(queue: str, running: Sequence[Row], older: int) -> str:
    sentences = [f"A worker of the {queue} queue."]
    if running:
        sentences.append(f"Running now: {_names(running)}.")
    elif not settings().embedded:
        sentences.append(f"If this lasts, start one: `contopic worker --queue {queue}`.")
    if older:
        sentences.append(f"Older jobs in the queue: {older}.")
    return " ".join(sentences)


def _names(jobs: Sequence[Row]) -> str:
    named = ", ".join(f"{job.id} ({job.kind})" for job in jobs[:NAMED_JOBS])
    return f"{named} and {len(jobs) - NAMED_JOBS} more" if len(jobs) > NAMED_JOBS else named
