"""The commands that list models and jobs, and cancel a job."""

from typing import Annotated

import typer
from rich.table import Column

from cli.commands.arguments import DEFAULT_URL, Key, Url
from cli.commands.connect import connect
from cli.commands.terminal import local_time, print_table, tell
from client.contopic_client import ContopicError, Json
from client.contopic_client.connection import path_of
from client.contopic_client.progress import describe


def models(
    corpus: Annotated[str | None, typer.Option(help="Only the models of the corpus with this id.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many at most.")] = 20,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """List models, the newest first, with their aliases and where each came from."""
    with connect(url, key) as client:
        aliases = list(client.connection.every("/v1/aliases"))
        found = client.request("GET", "/v1/models", limit=limit, corpus_id=corpus)["items"]
        columns = [Column("Model", no_wrap=True), Column("Created", no_wrap=True), Column("Name")]
        print_table(
            [*columns, Column("Aliases"), Column("Origin")], [_model_row(info, aliases) for info in found]
        )


def _model_row(info: Json, aliases: list[Json]) -> list[str]:
    own = " ".join(alias["name"] for alias in aliases if alias["model_id"] == info["id"])
    origin = info["origin"].replace("replaced", "retrained")
    if info["parent_id"]:
        origin += f" from {info['parent_id']}"
    outcome = origin if info["status"] == "succeeded" else info["status"]
    return [info["id"], local_time(info["created_at"]), info["name"] or "", own, outcome]


def jobs(
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many at most.")] = 20,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """List jobs, the newest first."""
    with connect(url, key) as client:
        items = client.request("GET", "/v1/jobs", limit=limit)["items"]
        columns = [Column(name, no_wrap=True) for name in ("Job", "Created", "Kind", "Status")]
        print_table([*columns, Column("Outcome", overflow="fold")], [_job_row(job) for job in items])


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


def _job_row(job: Json) -> list[str]:
    return [job["id"], local_time(job["created_at"]), job["kind"], job["status"], _outcome(job)]


def _outcome(job: Json) -> str:
    if job["error"]:
        return job["error"]["detail"]
    return job["subject_id"] if job["status"] == "succeeded" else describe(job)
