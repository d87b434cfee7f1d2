"""Showing how far an upload or a job is."""

import time

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from cli.client.connection import Connection, Json
from cli.client.failures import Failure
from cli.client.terminal import messages

POLL_SECONDS = 0.1


def progress_bar() -> Progress:
    """A bar that vanishes when it is done, and never shows in a pipe."""
    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    return Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal)


def follow(service: Connection, job_id: str) -> None:
    """Show a job until it has succeeded. Ctrl+C cancels it."""
    path = f"/v1/jobs/{job_id}"
    try:
        with progress_bar() as bar:
            task = bar.add_task("waiting", total=None)
            while not (job := service.json("GET", path))["finished_at"]:
                now = job["progress"]
                bar.update(task, description=describe(job), completed=now["done"], total=now["total"])
                time.sleep(POLL_SECONDS)
    except KeyboardInterrupt:
        service.json("POST", f"{path}/cancel")
        raise Failure(f"Interrupted, so {job_id} is cancelled.") from None
    if job["status"] != "succeeded":
        raise Failure(job["error"]["detail"] if job["error"] else f"{job_id} was {job['status']}.")


def describe(job: Json) -> str:
    """A job's progress in a few words, or what it waits for."""
    if job.get("waiting_for"):
        return f"Waiting for: {job['waiting_for']}"
    progress = job["progress"]
    parts = [progress["stage"]]
    if progress["stage"] == "training":
        parts.append(f"pass {progress['done']}")
    if progress["perplexity"]:
        parts.append(f"perplexity {progress['perplexity']:,.0f}")
    return ", ".join(parts)
