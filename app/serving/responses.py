"""Answers that are too large or too frequent to pass through pydantic."""

from collections.abc import Iterable, Iterator
from typing import Any

from fastapi import Response
from fastapi.responses import StreamingResponse

from engine.serving.answers import dumps

JSON = "application/json"
NPZ = "application/octet-stream"
BINARY = {"type": "string", "format": "binary"}
SEND_BYTES = 1 << 20


def json_response(value: Any) -> Response:
    """JSON of a value that may hold NumPy arrays."""
    return Response(dumps(value), media_type=JSON)


def streamed(pieces: Iterable[bytes], media_type: str = JSON, filename: str | None = None) -> Response:
    """An answer that is made in a thread as the client reads it; with a file name, a download."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'} if filename else None
    return StreamingResponse(_gathered(pieces), headers=headers, media_type=media_type)


def download_of(*media_types: str) -> dict[str, Any]:
    """The arguments that describe a route which answers with a file."""
    content = {media_type: {"schema": BINARY} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"description": "The file.", "content": content}}}


def _gathered(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Each piece that is sent costs a change of thread, so small ones go together."""
    pending, size = [], 0
    for piece in pieces:
        pending.append(piece)
        size += len(piece)
        if size >= SEND_BYTES:
            yield b"".join(pending)
            pending, size = [], 0
    yield b"".join(pending)
