"""Looking a job up: once, until it ends, or as a stream of its events."""

import asyncio
import time
from collections.abc import AsyncIterator

from fastapi.concurrency import run_in_threadpool
from fastapi.sse import format_sse_event
from sqlalchemy import select

from app.http.paging import Cursor, Page
from app.jobs.schemas import Event, JobView
from app.jobs.waiting import explain_waits
from store.database import reading
from store.problems import Problem
from store.tables.jobs import EventRow, JobRow

SHORTEST_PAUSE, LONGEST_PAUSE = 0.02, 0.25
KEEP_ALIVE_SECONDS = 10


def find_job(id: str) -> JobView:
    """The job as it is now."""
    with reading() as session:
        row = session.get(JobRow, id) if id.isprintable() else None
    if row is None:
        raise Problem(404, f"There is no job {id[:100]!r}. GET /v1/jobs lists them.")
    job = JobView.model_validate(row)
    explain_waits([job])
    return job


async def follow(id: str, seconds: float = float("inf")) -> AsyncIterator[JobView]:
    """The job again and again, until it ends or the time is up. A long wait looks less often."""
    began = time.monotonic()
    while True:
        yield (job := await run_in_threadpool(find_job, id))
        waited = time.monotonic() - began
        if job.finished_at or waited >= seconds:
            return
        await asyncio.sleep(min(max(waited / 100, SHORTEST_PAUSE), LONGEST_PAUSE))


def events(job_id: str, cursor: Cursor) -> Page[Event]:
    """A page of what the job has recorded."""
    query = select(EventRow).filter_by(job_id=job_id)
    return cursor.in_order(
        query, EventRow.number, lambda row: Event(id=row.number, time=row.created_at, **row.data)
    )


async def stream(job_id: str, seen: int) -> AsyncIterator[bytes]:
    """Server-sent events from number `seen` + 1 on, and last the job itself."""
    kept_alive = time.monotonic()
    async for job in follow(job_id):
        while found := (await run_in_threadpool(events, job_id, Cursor(1000, str(seen)))).items:
            for event in found:
                yield format_sse_event(data_str=event.model_dump_json(), id=str(event.id))
            seen = found[-1].id
        if job.finished_at:
            yield format_sse_event(data_str=job.model_dump_json(), event="end")
        elif time.monotonic() - kept_alive > KEEP_ALIVE_SECONDS:
            kept_alive = time.monotonic()
            yield format_sse_event(comment="waiting")
