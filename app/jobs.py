"""Jobs: their status, their events and cancelling them."""

import asyncio
from collections.abc import AsyncIterator
from datetime import datetime
from itertools import count
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select

from app.errors import ProblemDetails
from app.paging import Cursor, Page, Paging
from store import jobs
from store.database import reading, writing
from store.problems import Problem
from store.tables.jobs import ACTIVE, EventRow, JobRow, Status

POLL_SECONDS = 0.1
KEEP_ALIVE_POLLS = 100

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])


class Progress(BaseModel):
    """How far a job is. For a model, `done` and `total` count passes; further figures may follow."""

    model_config = ConfigDict(extra="allow")

    stage: str = Field(
        "waiting",
        description="For a model: encoding, starting, training, tagging, measuring, done.",
        examples=["training"],
    )
    done: int = Field(0, examples=[12])
    total: int | None = Field(None, description="Training may converge before it.", examples=[100])
    seconds_left: float | None = Field(
        None, description="In this stage, if it runs to `total`.", examples=[3.5]
    )
    perplexity: float | None = Field(None, description="On held-out text.", examples=[3684.2])


class Event(Progress):
    """A moment in a job. An attempt that resumes from a checkpoint repeats the passes after it."""

    id: int = Field(examples=[13])
    attempt: int = Field(examples=[1])
    time: datetime


class Job(BaseModel):
    """Work in the background."""

    model_config = ConfigDict(from_attributes=True)

    id: str = Field(examples=["job_6579a3c1e42c5e0a4b7713"])
    kind: str = Field(examples=["train"])
    subject_id: str = Field(description="What it makes.", examples=["model_6579a3c1e42b07c1f09d2"])
    queue: str = Field(examples=["cpu"])
    status: Status
    progress: Progress
    error: ProblemDetails | None = Field(examples=[None])
    attempt: int = Field(description="How often a worker has taken it.", examples=[1])
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


@router.get("")
def list_jobs(paging: Paging, status: Annotated[Status | None, Query()] = None) -> Page[Job]:
    """List jobs, the newest first."""
    query = select(JobRow).filter_by(status=status) if status else select(JobRow)
    return paging.newest_first(query, JobRow.id, Job.model_validate)


@router.get("/{id}")
def get_job(id: str) -> Job:
    """Get a job's status, progress and error."""
    with reading() as session:
        row = session.get(JobRow, id) if id.isprintable() else None
    if row is None:
        raise Problem(404, f"There is no job {id[:100]!r}. GET /v1/jobs lists them.")
    return Job.model_validate(row)


@router.post("/{id}/cancel")
def cancel_job(id: str) -> Job:
    """Cancel a job. One that has already ended stays as it is; the answer shows which happened."""
    get_job(id)
    with writing() as session:
        jobs.cancel(session, id)
    return get_job(id)


@router.get(
    "/{id}/events",
    response_model=Page[Event],
    responses={200: {"content": {"text/event-stream": {"schema": {"type": "string"}}}}},
)
def list_events(
    id: str,
    paging: Paging,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
    last_event_id: Annotated[int | None, Header(ge=0, lt=10**9, description="Resumes a stream.")] = None,
) -> Any:
    """List a job's events, such as the figures of each pass of training.

    With `Accept: text/event-stream` they come as they happen, followed by an event `end` that holds the job.
    """
    get_job(id)
    if "text/event-stream" not in accept:
        return _events(id, paging)
    seen = last_event_id or max(paging.start - 1, 0)
    return EventSourceResponse(_stream(id, seen), headers={"Cache-Control": "no-cache"})


def _events(job_id: str, cursor: Cursor) -> Page[Event]:
    query = select(EventRow).filter_by(job_id=job_id)
    return cursor.in_order(
        query, EventRow.number, lambda row: Event(id=row.number, time=row.created_at, **row.data)
    )


async def _stream(job_id: str, seen: int) -> AsyncIterator[bytes]:
    for poll in count(1):
        job = await run_in_threadpool(get_job, job_id)
        page = await run_in_threadpool(_events, job_id, Cursor(1000, str(seen)))
        for event in page.items:
            yield format_sse_event(data_str=event.model_dump_json(), id=str(event.id))
            seen = event.id
        if page.next:
            continue
        if job.status not in ACTIVE:
            yield format_sse_event(data_str=job.model_dump_json(), event="end")
            return
        if poll % KEEP_ALIVE_POLLS == 0:
            yield format_sse_event(comment="waiting")
        await asyncio.sleep(POLL_SECONDS)
