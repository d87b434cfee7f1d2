"""Receiving a corpus as a file in the body, as multipart files or as JSON documents.

It streams into the database, where any worker can read it.
"""

import hashlib
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from sqlalchemy import select
from starlette.datastructures import UploadFile

from app.corpora.schemas import NewCorpus, UploadOptions
from app.http.schemas import NewDocument
from store import garbage
from store.database import UNAVAILABLE, reading
from store.folders import ChunkCutter, DraftFolder
from store.problems import Problem
from store.tables.folders import FolderRow
from store.tempdirs import needing_room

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


class Upload:
    """The files of one request. They are dropped when it ends, unless a job has been ordered with them."""

    def __init__(self) -> None:
        self._digest = hashlib.sha256()

    @cached_property
    def folder(self) -> DraftFolder:
        """Made for the first chunk, since that can take longer to arrive than an empty folder lasts."""
        return DraftFolder.create()

    @property
    def digest(self) -> str:
        """Stands for the content of all files so far."""
        return self._digest.hexdigest()

    async def add(self, name: str, pieces: AsyncIterable[bytes]) -> None:
        """Store a file as it arrives, such as `request.stream()`. Waiting for the client takes no thread."""
        cutter = ChunkCutter()
        async for piece in pieces:
            for position, chunk in cutter.add(piece):
                await run_in_threadpool(self._store, name, position, chunk)
        await run_in_threadpool(self._store, name, *cutter.finish())

    def drop_unless_ordered(self) -> None:
        """Remove the files if no job holds them."""
        if folder := vars(self).get("folder"):
            with reading() as session:
                job_id = session.scalar(select(FolderRow.job_id).filter_by(id=folder.id))
            if job_id is None:
                garbage.drop(folder.id)

    def _store(self, name: str, position: int, chunk: bytes) -> None:
        self._digest.update(chunk)
        self.folder.write_chunk(name, position, chunk)


def _upload() -> Iterator[Upload]:
    upload = Upload()
    try:
        yield upload
    finally:
        with suppress(*UNAVAILABLE):
            upload.drop_unless_ordered()


Uploading = Annotated[Upload, Depends(_upload)]


async def receive(
    request: Request, upload: Upload, options: UploadOptions
) -> tuple[list[str], UploadOptions]:
    """Store the request's files as `0`, `1`, ...; gives their names, and the options to read them by."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if media_type == "multipart/form-data":
            with needing_room("to receive a form; a file that is sent as the body needs no room"):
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
        for name in fields:
            if len(form.getlist(name)) > 1:
                raise Problem(422, f"The form's field {name[:100]!r} takes one value. Give it once.")
        options = UploadOptions.model_validate(options.model_dump() | fields)
        for index, file in enumerate(files):
            await upload.add(str(index), _pieces(file))
    return [options.filename] if options.filename and len(files) == 1 else names, options


async def _pieces(file: UploadFile) -> AsyncIterator[bytes]:
    while piece := await file.read(1 << 20):
        yield piece
