"""Answers that are too large or too frequent to pass through pydantic."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import orjson
from fastapi import Response
from fastapi.responses import StreamingResponse

JSON = "application/json"
NPZ = "application/octet-stream"
BINARY = {"type": "string", "format": "binary"}
SEND_BYTES = 1 << 20
OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NAIVE_UTC | orjson.OPT_UTC_Z


def dumps(value: Any) -> bytes:
    """JSON of a value that may hold NumPy arrays, and stored dates, which are in UTC."""
    return orjson.dumps(value, default=np.ascontiguousarray, option=OPTIONS)


def with_list(fields: dict[str, Any], name: str, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A JSON object of these fields and then a list, whose content comes in pieces."""
    return chain([dumps(fields | {name: []})[:-2]], pieces, [b"]}"])


def separated(items: Iterable[Iterable[bytes]]) -> Iterator[bytes]:
    """The pieces of all items, with a comma between one item and the next."""
    for number, item in enumerate(items):
        if number:
            yield b","
        yield from item


def json_response(value: Any) -> Response:
    """JSON of a value that may hold NumPy arrays."""
    return Response(dumps(value), media_type=JSON)


def streamed(pieces: Iterable[bytes], media_type: str = JSON) -> Response:
    """An answer that is made in a thread as the client reads it."""
    return StreamingResponse(_gathered(pieces), media_type=media_type)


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
