"""Spreading kept-alive connections over the API processes."""

import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import shared_memory

SPREAD_SECONDS = 1


class Spreading:
    """For a moment after a process has joined, answers end their connections.

    The kernel deals out only new connections, so the clients that came before it would never reach it.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_and_close(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"connection", b"close")]
            await send(message)

        is_time = time.monotonic() < shared_memory.latest("joined_at") + SPREAD_SECONDS
        await self._app(scope, receive, send_and_close if is_time else send)
