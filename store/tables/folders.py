"""Folders of binary files, and the products that own them."""

from typing import ClassVar

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, declared_attr, mapped_column, relationship

from store.tables.base import Json, Now, Row
from store.tables.jobs import JobRow, Status


class FolderRow(Row):
    """What one upload or one attempt wrote. It is collected unless a product or an active job holds it."""

    __tablename__ = "folders"

    id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    job_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id"), index=True)
    format: Mapped[int]
    touched_at: Mapped[float] = mapped_column(default=Now())


class ChunkRow(Row):
    """A piece of a file."""

    __tablename__ = "chunks"

    folder: Mapped[int] = mapped_column(ForeignKey("folders.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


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
