"""Repeating a request that met a corpus in the middle of a change, so that its client need not."""

import time

from fastapi import FastAPI, Request, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http import errors
from app.jobs.routes import job_after_waiting
from store.folders import MissingFile
from store.problems import Problem

PATIENCE_SECONDS = 20
ATTEMPTS = 5
# A request with a larger body, such as an upload, is not repeated.
KEPT_BYTES = 1 << 20


class Behind(Problem):
    """A model has yet to tag some of a corpus's documents, which this job does."""

    def __init__(self, model_id: str, documents: int, job_id: str) -> None:
        detail = (
            f"The model {model_id} has yet to tag the corpus's newest documents ({documents:,}), and "
            f"does not answer for only a part. Wait for {job_id} to succeed."
        )
        super().__init__(409, detail, {"Retry-After": "1"}, job_id=job_id)


class Repeating:
    """Starts again when a file has just been replaced, and waits a while for a model that is behind."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        exchange, deadline = _Exchange(receive, send), time.monotonic() + PATIENCE_SECONDS
        problem: Problem | None = None
        attempts = 0
        while problem is None:
            try:
                return await self._app(scope, exchange.receive, exchange.send)
            except (Behind, MissingFile) as error:
                if exchange.has_answered:
                    raise
                attempts += isinstance(error, MissingFile)
                if not exchange.rewind() or attempts == ATTEMPTS:
                    problem = error
                elif isinstance(error, Behind):
                    problem = await _caught_up(error, deadline - time.monotonic())
        return await errors.respond(problem)(scope, receive, send)


async def _caught_up(behind: Behind, seconds: float) -> Problem | None:
    """Wait for the model's job. Gives the problem to answer with, unless the job succeeds in time."""
    try:
        job = await job_after_waiting(behind.members["job_id"], seconds)
    except errors.EXPECTED as error:
        return errors.explain(error)
    if job.error:
        return Problem(409, f"The model could not tag the corpus's newest documents: {job.error.detail}")
    return None if job.status == "succeeded" and seconds > 0 else behind


class _Exchange:
    """One request's messages, of which those received can be given again."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._kept: list[Message] = []
        self._given = self._bytes = 0
        self.has_answered = False

    async def receive(self) -> Message:
        if self._given < len(self._kept):
            message = self._kept[self._given]
        else:
            message = await self._receive()
            self._bytes += len(message.get("body", b""))
            if self._bytes <= KEPT_BYTES:
                self._kept.append(message)
        self._given += 1
        return message

    async def send(self, message: Message) -> None:
        self.has_answered = True
        await self._send(message)

    def rewind(self) -> bool:
        """Go back to the first message, if all were kept."""
        self._given = 0
        return self._bytes <= KEPT_BYTES


def install(app: FastAPI) -> None:
    """Put `Repeating` in front of the app's routes, and let its exceptions through to it."""
    app.add_middleware(Repeating)
    for kind in Behind, MissingFile:
        app.add_exception_handler(kind, _pass_on)


async def _pass_on(_: Request, error: Exception) -> Response:
    raise error
