"""`contopic jobs` and `contopic cancel`."""

from typing import Annotated

import typer
from rich.table import Column

from cli.commands.options import DEFAULT_URL, Key, Url
from cli.commands.session import connect
from cli.commands.terminal import local_time, print_table, tell
from client.contopic_client import ContopicError, Json
from client.contopic_client.connection import path_of
from client.contopic_client.progress import describe


def jobs(
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many at most.")] = 20,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """List jobs, the newest first."""
    with connect(url, key) as client:
        items = client.request("GET", "/v1/jobs", limit=limit)["items"]
        columns = [Column(name, no_wrap=True) for name in ("Job", "Created", "Kind", "Status")]
        print_table([*columns, Column("Outcome", overflow="fold")], [_row(job) for job in items])


def cancel(
    job_id: Annotated[str, typer.Argument(help="As `contopic jobs` lists it.")],
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Cancel a job."""
    with connect(url, key) as client:
        status = client.request("POST", f"{path_of('jobs', job_id)}/cancel")["status"]
        if status != "cancelled":
            raise ContopicError(f"{job_id} has already {status}, and stays as it is.")
        tell(f"Cancelled {job_id}.")


def _row(job: Json) -> list[str]:
    return [job["id"], local_time(job["created_at"]), job["kind"], job["status"], _outcome(job)]


def _outcome(job: Json) -> str:
    if job["error"]:
        return job["error"]["detail"]
    return job["subject_id"] if job["status"] == "succeeded" else describe(job)
