"""`contopic jobs` and `contopic cancel`."""

from datetime import datetime
from typing import Annotated
from urllib.parse import quote

import typer
from rich.table import Column

from cli.client.connection import Json, connect
from cli.client.failures import Failure
from cli.client.options import DEFAULT_URL, Key, Url
from cli.client.progress import describe
from cli.client.terminal import print_table, tell


def jobs(
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many at most.")] = 20,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """List jobs, the newest first."""
    with connect(url, key) as service:
        items = service.json("GET", "/v1/jobs", params={"limit": limit})["items"]
        columns = [Column(name, no_wrap=True) for name in ("Job", "Created", "Kind", "Status")]
        print_table([*columns, Column("Outcome", overflow="fold")], [_row(job) for job in items])


def cancel(
    job_id: Annotated[str, typer.Argument(help="As `contopic jobs` lists it.")],
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Cancel a job."""
    with connect(url, key) as service:
        status = service.json("POST", f"/v1/jobs/{quote(job_id, safe='')}/cancel")["status"]
        if status != "cancelled":
            raise Failure(f"{job_id} has already {status}, and stays as it is.")
        tell(f"Cancelled {job_id}.")


def _row(job: Json) -> list[str]:
    created = datetime.fromisoformat(job["created_at"]).astimezone()
    return [job["id"], f"{created:%d %b %H:%M}", job["kind"], job["status"], _outcome(job)]


def _outcome(job: Json) -> str:
    if job["error"]:
        return job["error"]["detail"]
    return job["subject_id"] if job["status"] == "succeeded" else describe(job)
