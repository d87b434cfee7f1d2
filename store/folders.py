"""Files in the database: written once, in chunks, and read through the cache."""

import io
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Self

import numpy as np
import orjson
from sqlalchemy import Select, func, insert, select, update
from sqlalchemy.orm import Session

from store import redis_cache
from store.database import reading, writing
from store.problems import Problem
from store.tables.base import Now
from store.tables.folders import ChunkRow, FolderRow, LinkRow

FORMAT = 1
CHUNK_BYTES = 4 << 20

Transaction = Callable[[], AbstractContextManager[Session]]
_unpublished = partial(writing, final=False)


class MissingFile(Problem):
    """The file was never written, or has been deleted with its owner, or by an erasure."""

    def __init__(self) -> None:
        super().__init__(404, "This has just been deleted. List what exists, and ask for one of those.")


@dataclass(frozen=True)
class Folder:
    """Named files. Every chunk of a file is full but the last, so a small file costs one query."""

    id: int

    def stream(self, name: str, cached: bool = True) -> Iterator[bytes]:
        """A file's chunks, in order."""
        for position in count():
            read = partial(self._chunk, name, position)
            chunk = redis_cache.through(self.id, f"{name}:{position}", read) if cached else read()
            yield chunk
            if len(chunk) < CHUNK_BYTES:
                return

    def read_arrays(self, name: str, cached: bool = True) -> dict[str, np.ndarray]:
        """The arrays that `write_arrays` stored."""
        with np.load(io.BytesIO(b"".join(self.stream(name, cached))), allow_pickle=False) as arrays:
            return dict(arrays)

    def read_json(self, name: str) -> Any:
        """The value that `write_json` stored."""
        return orjson.loads(b"".join(self.stream(name)))

    def names(self) -> set[str]:
        """Those of all its files."""
        own, linked = (select(table.name).filter_by(folder=self.id) for table in (ChunkRow, LinkRow))
        with reading() as session:
            return set(session.scalars(own.union(linked)))

    def _chunk(self, name: str, position: int) -> bytes:
        with reading() as session:
            chunk = session.execute(self._query(name, position)).first()
        if chunk is None:
            raise MissingFile
        return chunk.data

    def _query(self, name: str, position: int) -> Select:
        """For a chunk, and the folder that stores it. It is one statement, since a linked chunk can move."""
        place = {"name": name, "position": position}
        source = select(LinkRow.source).filter_by(folder=self.id, **place).scalar_subquery()
        return select(ChunkRow.data, ChunkRow.folder).filter_by(
            folder=func.coalesce(source, self.id), **place
        )


@dataclass(frozen=True)
class DraftFolder(Folder):
    """A folder that is being written, a chunk a transaction. Nobody else sees it until a product owns it."""

    transaction: Transaction

    @classmethod
    def create(cls, job_id: str | None = None, transaction: Transaction = _unpublished) -> Self:
        """An empty folder. Its id is random, so that a restored database never meets a stale cache."""
        draft = cls(secrets.randbits(63), transaction)
        with transaction() as session:
            session.add(FolderRow(id=draft.id, job_id=job_id, format=FORMAT))
        return draft

    def write(self, name: str, pieces: Iterable[bytes | memoryview], like: Folder | None = None) -> None:
        """Store a file that comes in pieces of any size. What the folder `like` has is shared."""
        cutter = ChunkCutter()
        for piece in pieces:
            for position, chunk in cutter.add(piece):
                self.write_chunk(name, position, chunk, like)
        self.write_chunk(name, *cutter.finish(), like)

    def write_chunk(self, name: str, position: int, chunk: bytes, like: Folder | None = None) -> None:
        """Store one of the chunks that a `ChunkCutter` gives."""
        place = {"folder": self.id, "name": name, "position": position}
        with self.transaction() as session:
            stored = session.execute(like._query(name, position)).first() if like else None
            if stored and stored.data == chunk and _stays(session, stored.folder, name, position):
                session.execute(insert(LinkRow), place | {"source": stored.folder})
            else:
                session.execute(insert(ChunkRow), place | {"data": chunk})
            # Last, since it locks the row against the job's other workers.
            session.execute(update(FolderRow).filter_by(id=self.id).values(touched_at=Now()))

    def write_arrays(self, name: str, arrays: Mapping[str, Any], like: Folder | None = None) -> None:
        """Store named arrays, as uncompressed npz."""
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        self.write(name, [file.getbuffer()], like)

    def write_json(self, name: str, value: Any) -> None:
        """Store a value as JSON. NumPy is understood, and NaN becomes null."""
        self.write(name, [orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)])


def _stays(session: Session, folder: int, name: str, position: int) -> bool:
    """Whether a chunk is still in this folder, which it then cannot leave until the transaction ends."""
    session.execute(select(FolderRow.id).filter_by(id=folder).with_for_update(read=True, key_share=True))
    return (
        session.scalar(select(ChunkRow.folder).filter_by(folder=folder, name=name, position=position))
        is not None
    )


class ChunkCutter:
    """Cuts a file that comes in pieces of any size into chunks, each with its position."""

    def __init__(self) -> None:
        self._pending, self._positions = bytearray(), count()

    def add(self, piece: bytes | memoryview) -> Iterator[tuple[int, bytes]]:
        """The chunks that this piece fills."""
        rest = memoryview(piece)
        while len(rest) >= (room := CHUNK_BYTES - len(self._pending)):
            yield next(self._positions), b"".join([self._pending, rest[:room]])
            self._pending, rest = bytearray(), rest[room:]
        self._pending += rest

    def finish(self) -> tuple[int, bytes]:
        """The last chunk, which is never full."""
        return next(self._positions), bytes(self._pending)
