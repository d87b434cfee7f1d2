"""Jobs: their status, their events and cancelling them."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Header, Path, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, format_sse_event
from sqlalchemy import select

from app.http.paging import Cursor, Page, Paging
from app.jobs.views import Event, JobView, explain_waits
from store import jobs
from store.database import reading, writing
from store.problems import Problem
from store.tables.jobs import EventRow, JobRow, Status

Id = Annotated[str, Path(description="A creating call's `job_id`.", examples=["job_6579a3c1e42c5e0a4b7713"])]
STREAM = (
    'data: {"id": 1, "stage": "training", "done": 1}\nid: 1\n\nevent: end\ndata: {"status": "succeeded"}\n\n'
)

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])

# Between two looks at a job: this share of its age, within these seconds.
PAUSE_SHARE, SHORTEST_PAUSE, LONGEST_PAUSE = 0.025, 0.02, 0.25
KEEP_ALIVE_SECONDS = 10


@router.get("")
def list_jobs(
    paging: Paging, status: Annotated[Status | None, Query(description="Only such jobs.")] = None
) -> Page[JobView]:
    """List jobs, the newest first."""
    query = select(JobRow).filter_by(status=status) if status else select(JobRow)
    page = paging.newest_first(query, JobRow.id, JobView.model_validate)
    explain_waits(page.items)
    return page


@router.get("/{id}")
async def get_job(
    id: Id,
    wait: Annotated[
        int,
        Query(ge=0, le=600, description="Hold the answer until the job ends, for at most so many seconds."),
    ] = 0,
) -> JobView:
    """Get a job's status, progress and error."""
    return await job_after_waiting(id, wait)


@router.post("/{id}/cancel")
def cancel_job(id: Id) -> JobView:
    """Cancel a job. One that has already ended stays as it is; the answer shows which happened."""
    find_job(id)
    with writing() as session:
        jobs.cancel(session, id)
    return find_job(id)


@router.get(
    "/{id}/events",
    response_model=Page[Event],
    responses={200: {"content": {"text/event-stream": {"schema": {"type": "string"}, "example": STREAM}}}},
)
def list_events(
    id: Id,
    paging: Paging,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
    last_event_id: Annotated[int | None, Header(ge=0, lt=10**9, description="Resumes a stream.")] = None,
) -> Any:
    """List a job's events, such as the figures of each pass of training.

    With `Accept: text/event-stream` they come as they happen, followed by an event `end` that holds the job.
    """
    find_job(id)
    if "text/event-stream" not in accept:
        return events(id, paging)
    seen = last_event_id or max(paging.start - 1, 0)
    return EventSourceResponse(stream(id, seen), headers={"Cache-Control": "no-cache"})


def find_job(id: str) -> JobView:
    """The job as it is now."""
    with reading() as session:
        row = session.get(JobRow, id) if id.isprintable() else None
    if row is None:
        raise Problem(404, f"There is no job {id[:100]!r}. GET /v1/jobs lists them.")
    job = JobView.model_validate(row)
    explain_waits([job])
    return job


async def job_after_waiting(id: str, seconds: float) -> JobView:
    """The job, as soon as it has ended or the time is up."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0 and await _pause_if_active(id, left):
        pass
    return await run_in_threadpool(find_job, id)


async def _pause_if_active(id: str, at_most: float = LONGEST_PAUSE) -> bool:
    """Whether the job had yet to end. Each look takes CPU from the job, so an old one gets fewer."""
    age = await run_in_threadpool(jobs.age_if_active, id) if id.isprintable() else None
    if age is not None:
        await asyncio.sleep(min(max(PAUSE_SHARE * age, SHORTEST_PAUSE), LONGEST_PAUSE, at_most))
    return age is not None


def events(job_id: str, cursor: Cursor) -> Page[Event]:
    """A page of what the job has recorded."""
    query = select(EventRow).filter_by(job_id=job_id)
    return cursor.in_order(
        query, EventRow.number, lambda row: Event(id=row.number, time=row.created_at, **row.data)
    )


async def stream(job_id: str, seen: int) -> AsyncIterator[bytes]:
    """Server-sent events from number `seen` + 1 on, and last the job itself."""
    kept_alive, is_active = time.monotonic(), True
    while is_active:
        is_active = await _pause_if_active(job_id)
        while found := (await run_in_threadpool(events, job_id, Cursor(1000, str(seen)))).items:
            for event in found:
                yield format_sse_event(data_str=event.model_dump_json(), id=str(event.id))
            seen = found[-1].id
        if time.monotonic() - kept_alive > KEEP_ALIVE_SECONDS:
            kept_alive = time.monotonic()
            yield format_sse_event(comment="waiting")
    job = await run_in_threadpool(find_job, job_id)
    yield format_sse_event(data_str=job.model_dump_json(), event="end")
