"""Streaming a request's files into the database, where any worker can read them."""

import hashlib
from collections.abc import AsyncIterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Annotated

from fastapi import Depends
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from store import garbage
from store.database import UNAVAILABLE, reading
from store.folders import ChunkCutter, DraftFolder
from store.tables.folders import FolderRow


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
