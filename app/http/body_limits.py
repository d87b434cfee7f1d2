"""Limits on a request's body: on its bytes, and on the objects, lists and keys of its JSON.

Once parsed, each of those takes dozens of times its bytes.
"""

import numpy as np
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.errors import (
    MEDIA_TYPE,
    respond,
    too_large,
)

MAX_STRUCTURES = 1_000_000
MARKS = b"{[:"


def count_structures(json: bytes) -> int:
    """How many objects, lists and keys there are, without parsing them."""
    unescaped = np.frombuffer(json.replace(b"\\\\", b"").replace(b'\\"', b""), np.uint8)
    outside_strings = unescaped[~np.logical_xor.accumulate(unescaped == ord('"'))].tobytes()
    return sum(map(outside_strings.count, MARKS))


class StructureLimit:
    """Checks the body of each route that parses it whole, as its last piece is read."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        pieces: list[bytes] = []

        async def receive_checked() -> Message:
            message = await receive()
            if getattr(scope.get("route"), "body_field", None):
                pieces.append(message.get("body", b""))
                if not message.get("more_body"):
                    _check(b"".join(pieces))
                    pieces.clear()
            return message

        await self._app(scope, receive_checked, send)


def _check(body: bytes) -> None:
    may_have_too_many = len(body) > MAX_STRUCTURES and sum(map(body.count, MARKS)) > MAX_STRUCTURES
    if may_have_too_many and count_structures(body) > MAX_STRUCTURES:
        # FastAPI turns any other exception from reading a body into a 400.
        raise HTTPException(
            422, f"The body has over {MAX_STRUCTURES:,} objects, lists and keys. Send less at once"
        )


class BodyLimitProblems:
    """Replaces every 413 that is not a problem yet."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        replaced = False

        async def replace(message: Message) -> None:
            nonlocal replaced
            if (
                message.get("status") == 413
                and (b"content-type", MEDIA_TYPE.encode()) not in message["headers"]
            ):
                replaced = True
                await respond(too_large(scope[MAX_BODY_SIZE_SCOPE_KEY]))(scope, receive, send)
            elif not replaced:
                await send(message)

        await self._app(scope, receive, replace)
