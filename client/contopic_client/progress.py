"""Waiting for a job, and showing how far it is."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .connection import Connection, Json, path_of
from .errors import JobError

BAR_WIDTH = 20
REDRAW_SECONDS = 0.1
# The service holds each answer for so long, unless the job ends.
WAIT_SECONDS = 1


class ProgressBar:
    """One line that is drawn over and over, in a terminal or a notebook. It never shows in a pipe."""

    def __init__(self, wanted: bool) -> None:
        in_notebook = "ipykernel" in sys.modules  # A notebook shows standard error as a warning.
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._is_shown = wanted and (in_notebook or bool(self._stream and self._stream.isatty()))
        self._started = self._drawn = time.monotonic()
        self._width = 0

    def update(self, description: str, done: int = 0, total: int | None = None) -> None:
        """Show what is going on, with a bar if its end is known."""
        now = time.monotonic()
        if self._is_shown and now - self._drawn >= REDRAW_SECONDS:
            filled = min(BAR_WIDTH * done // total, BAR_WIDTH) if total else 0
            line = f"{'█' * filled}{'░' * (BAR_WIDTH - filled)} {now - self._started:3.0f} s  {description}"
            self._draw(line[: shutil.get_terminal_size().columns - 1])
            self._drawn = now

    def clear(self) -> None:
        """Leave no trace."""
        if self._width:
            self._draw("")

    def _draw(self, line: str) -> None:
        print(line.ljust(self._width), end="\r", file=self._stream, flush=True)
        self._width = len(line)


@contextmanager
def progress_bar(wanted: bool) -> Iterator[ProgressBar]:
    """A bar that vanishes when the work is done."""
    bar = ProgressBar(wanted)
    try:
        yield bar
    finally:
        bar.clear()


def follow(connection: Connection, job_id: str, bar: ProgressBar) -> None:
    """Show a job until it has succeeded. An interrupt cancels it."""
    path = path_of("jobs", job_id)
    try:
        while not (job := connection.request("GET", path, wait=WAIT_SECONDS))["finished_at"]:
            bar.update(describe(job), job["progress"]["done"], job["progress"]["total"])
    except KeyboardInterrupt:
        connection.request("POST", f"{path}/cancel")
        raise KeyboardInterrupt(f"Interrupted, so {job_id} is cancelled.") from None
    if job["status"] != "succeeded":
        problem = job["error"] or {"status": 409, "detail": f"{job_id} was {job['status']}."}
        raise JobError(problem | {"job_id": job_id})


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
