"""Downloads that are named after their model."""

from collections.abc import Iterable
from urllib.parse import quote

import regex
from fastapi import Response

from app.http.responses import streamed
from app.loaded.served import ServedModel

# At up to four bytes each, these fit into the 255 bytes that file systems allow.
MAX_NAME_CHARACTERS = 50


def download(pieces: Iterable[bytes], media_type: str, model: ServedModel, ending: str) -> Response:
    """A file whose name is the words of the model's name, or else its id, and then `ending`."""
    words = regex.findall(r"[\p{L}\p{M}\p{N}_]+", model.row.name or "")
    name = ("-".join(words)[:MAX_NAME_CHARACTERS] or model.row.id) + ending
    disposition = f'attachment; filename="{name}"'
    if not name.isascii():
        disposition = f"attachment; filename=\"{model.row.id}{ending}\"; filename*=UTF-8''{quote(name)}"
    response = streamed(pieces, media_type)
    response.headers["Content-Disposition"] = disposition
    return response
