"""Streaming a request's files into the database, where any worker can read them."""

import hashlib
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import suppress
from typing import Annotated

import anyio
from fastapi import Depends
from sqlalchemy import select

from store import garbage
from store.database import UNAVAILABLE, reading
from store.folders import Draft
from store.tables.folders import FolderRow


class Upload:
    """The files of one request. They are dropped when it ends, unless a job has been ordered with them."""

    def __init__(self, folder: Draft) -> None:
        self.folder = folder
        self._digest = hashlib.sha256()

    @property
    def digest(self) -> str:
        """Stands for the content of all files so far."""
        return self._digest.hexdigest()

    async def add(self, name: str, pieces: AsyncIterable[bytes]) -> None:
        """Store a file as it arrives, such as `request.stream()`."""
        await anyio.to_thread.run_sync(self.folder.write, name, self._pull(aiter(pieces)), limiter=_THREADS)

    def _pull(self, pieces: AsyncIterator[bytes]) -> Iterator[bytes]:
        async def following() -> bytes | None:
            return await anext(pieces, None)

        while (piece := anyio.from_thread.run(following)) is not None:
            self._digest.update(piece)
            yield piece


# Slow uploads take threads of their own, not those that answer other requests.
_THREADS = anyio.CapacityLimiter(32)


def _upload() -> Iterator[Upload]:
    folder = Draft.create()
    try:
        yield Upload(folder)
    finally:
        with suppress(*UNAVAILABLE):
            with reading() as session:
                job_id = session.scalar(select(FolderRow.job_id).filter_by(id=folder.id))
            if job_id is None:
                garbage.drop(folder.id)


Uploading = Annotated[Upload, Depends(_upload)]
