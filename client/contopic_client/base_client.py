"""The part of the client that corpora and models use: requests, waiting for jobs, and the form of tables."""

import os
from functools import partial
from importlib.util import find_spec
from typing import Any, Self

from .answer_tables import ResultRows, ResultTable
from .connection import Connection, Json, path_of
from .errors import warn
from .progress import follow, progress_bar
from .user_data import FrameIndex

DEFAULT_URL = "http://127.0.0.1:8000"


class BaseClient:
    """A connection and the user's preferences. `Client` adds the methods that give corpora and models."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        progress: bool = True,
        frames: bool | None = None,
        retries: int = 7,
    ) -> None:
        self.key = key or os.environ.get("CONTOPIC_KEY")
        self.connection = Connection(url or os.environ.get("CONTOPIC_URL") or DEFAULT_URL, self.key, retries)
        self.url, self.progress = self.connection.url, progress
        self.frames = find_spec("pandas") is not None if frames is None else frames
        self.frame_indexes: dict[str, FrameIndex] = {}  # by the id of the corpus

    def __repr__(self) -> str:
        return f"<Client of {self.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection."""
        self.connection.close()

    def request(self, method: str, path: str, body: Json | None = None, /, **query: Any) -> Any:
        """The JSON answer to any request of the API, such as `GET /v1/jobs`."""
        return self.connection.request(method, path, body, **query)

    def send_upload(self, path: str, query: Json, **body: Any) -> Json:
        """Post `files` or `content` while showing a progress bar, and return the answer."""
        with progress_bar(self.progress) as bar:
            return dict(self.connection.upload(path, query, partial(bar.update, "uploading"), **body))

    def wait(self, job_id: str) -> None:
        """Wait until a job has succeeded, or raise `JobError`. An interrupt cancels it."""
        with progress_bar(self.progress) as bar:
            follow(self.connection, job_id, bar)

    def finish(self, collection: str, accepted: Json) -> Json:
        """Wait for an accepted request's job, and return what it made. Its warnings are issued here."""
        self.wait(accepted["job_id"])
        made: Json = self.request("GET", path_of(collection, accepted["id"]))
        for warning in made.get("warnings", []):
            warn(warning)
        return made

    def table(self, rows: ResultRows) -> ResultTable:
        """The rows as a DataFrame or as a list of dicts, whichever `frames` asks for."""
        return rows.as_frame() if self.frames else rows.as_dicts()
