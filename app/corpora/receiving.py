"""The three ways to send a corpus: a file as the body, multipart files, or JSON documents."""

from collections.abc import AsyncIterator
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from app.corpora.schemas import NewCorpus, UploadOptions
from app.corpora.uploads import Upload
from app.http.fields import NewDocument
from store.problems import Problem

# JSON up to this size is checked at once; a larger body's faults come as its job's error.
CHECKED_BYTES = 1 << 20
MAX_FILES = 1000
# An array, and gzip.
_NOT_AN_OBJECT = (b"[", b"\x1f\x8b")

_FILE = {"type": "string", "format": "binary"}
_DOCUMENTS = {
    "type": "array",
    "minItems": 1,
    "items": {"anyOf": [NewDocument.model_json_schema(), {"type": "string"}]},
}
BODY = {
    "required": True,
    "content": {
        "application/json": {
            "schema": {"type": "object", "required": ["documents"], "properties": {"documents": _DOCUMENTS}},
            "example": {
                "documents": [{"id": "1", "text": "The bank raised its rate.", "meta": {"year": 2024}}]
            },
        },
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {
            "schema": {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
        },
    },
}


async def receive(
    request: Request, upload: Upload, options: UploadOptions
) -> tuple[list[str], UploadOptions]:
    """Store the request's files as `0`, `1`, ...; gives their names, and the options to read them by."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if media_type == "multipart/form-data":
            return await _receive_form(request, upload, options)
        is_documents = media_type == "application/json" and not options.filename
        await upload.add("0", _body(request, is_documents))
    except ValidationError as error:
        raise RequestValidationError(
            [fault | {"loc": ("body", *fault["loc"])} for fault in error.errors()]
        ) from error
    return [options.filename or ""], options


async def _body(request: Request, is_documents: bool) -> AsyncIterator[bytes]:
    start = bytearray()
    async for piece in request.stream():
        if len(start) <= CHECKED_BYTES:
            start += piece
        yield piece
    if not start:
        raise Problem(422, "The body is empty. Send the file as the body: with curl, --data-binary @FILE.")
    if is_documents and len(start) <= CHECKED_BYTES and not start.lstrip().startswith(_NOT_AN_OBJECT):
        NewCorpus.model_validate_json(start)


async def _receive_form(
    request: Request, upload: Upload, options: UploadOptions
) -> tuple[list[str], UploadOptions]:
    async with request.form(max_files=MAX_FILES) as form:
        files = [part for _, part in form.multi_items() if isinstance(part, UploadFile)]
        if not files:
            raise Problem(422, "The form holds no file. Send one as `file`: with curl, -F file=@FILE.")
        names = [(file.filename or "").replace("\0", "") for file in files]
        fields: dict[str, Any] = {
            name: value for name, value in form.items() if isinstance(value, str) and value
        }
        options = UploadOptions.model_validate(options.model_dump() | fields)
        for index, file in enumerate(files):
            await upload.add(str(index), _pieces(file))
    return [options.filename] if options.filename and len(files) == 1 else names, options


async def _pieces(file: UploadFile) -> AsyncIterator[bytes]:
    while piece := await file.read(1 << 20):
        yield piece
