"""Folders of binary files, and the products that own them."""

from typing import ClassVar, NamedTuple

from sqlalchemy import JSON, BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, declared_attr, mapped_column, relationship

from store.tables.base import Json, Now, Row
from store.tables.jobs import JobRow, Status


class FolderRow(Row):
    """What one upload or one attempt wrote. It is collected unless a product or an active job holds it.

    A growing product holds the folders whose `owner_id` it is, but only for a while once they are retired.
    """

    __tablename__ = "folders"

    id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    job_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id"), index=True)
    format: Mapped[int]
    touched_at: Mapped[float] = mapped_column(default=Now())
    owner_id: Mapped[str | None]
    retired_at: Mapped[float | None]


class ChunkRow(Row):
    """A piece of a file."""

    __tablename__ = "chunks"

    folder: Mapped[int] = mapped_column(ForeignKey("folders.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class LinkRow(Row):
    """A chunk that is stored only in the folder `source`, under the same name and position."""

    __tablename__ = "links"

    folder: Mapped[int] = mapped_column(ForeignKey("folders.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    source: Mapped[int] = mapped_column(ForeignKey("folders.id"), index=True)


class Product(Row):
    """What a job makes, such as a corpus or a model. `folder` is set when the job publishes it."""

    __abstract__ = True
    noun: ClassVar[str]

    id: Mapped[str] = mapped_column(primary_key=True, sort_order=-1)
    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"), index=True)
    folder: Mapped[int] = mapped_column(ForeignKey("folders.id"), index=True, nullable=True)

    @declared_attr
    def job(cls) -> Mapped[JobRow]:
        """The job that makes this."""
        return relationship(JobRow, lazy="joined", innerjoin=True)

    @property
    def corpus_ids(self) -> list[str]:
        """The corpora of whose documents it holds something."""
        return [*filter(None, [getattr(self, "corpus_id", None)])]

    @property
    def status(self) -> Status:
        """The status of its job."""
        return self.job.status

    @property
    def error(self) -> Json | None:
        """Why its job failed."""
        return self.job.error

    @property
    def created_at(self) -> float:
        """When it was asked for."""
        return self.job.created_at


class Piece(NamedTuple):
    """A folder with the documents, or their tags, from number `first` on and below `end`."""

    folder: int
    first: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.first


class GrowingProduct(Product):
    """A product that is a list of folders. `folder` is the first, and `store.pieces` changes the list."""

    __abstract__ = True

    next_number: Mapped[int] = mapped_column(default=0, server_default="0")
    later_pieces: Mapped[list[list[int]]] = mapped_column(JSON, default=list, server_default="[]")

    @property
    def pieces(self) -> list[Piece]:
        """Its folders in order. They cover all numbers below `next_number`."""
        later = [Piece(*each) for each in self.later_pieces]
        return [Piece(self.folder, 0, later[0].first if later else self.next_number), *later]

    @pieces.setter
    def pieces(self, pieces: list[Piece]) -> None:
        self.folder, self.next_number = pieces[0].folder, pieces[-1].end
        self.later_pieces = [list(piece) for piece in pieces[1:]]


def product_tables() -> list[type[Product]]:
    """The tables of all kinds of product."""
    tables = *Product.__subclasses__(), *GrowingProduct.__subclasses__()
    return [table for table in tables if table is not GrowingProduct]
