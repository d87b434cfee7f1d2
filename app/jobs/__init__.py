"""Jobs: their status, their events and cancelling them."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Path, Query
from fastapi.sse import EventSourceResponse
from sqlalchemy import select

from app.http.paging import Page, Paging
from app.jobs.following import events, find_job, follow, stream
from app.jobs.schemas import Event, JobView
from app.jobs.waiting import explain_waits
from store import jobs
from store.database import writing
from store.tables.jobs import JobRow, Status

Id = Annotated[str, Path(description="A creating call's `job_id`.", examples=["job_6579a3c1e42c5e0a4b7713"])]
STREAM = (
    'data: {"id": 1, "stage": "training", "done": 1}\nid: 1\n\nevent: end\ndata: {"status": "succeeded"}\n\n'
)

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])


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
    async for job in follow(id, wait):
        latest = job
    return latest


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
