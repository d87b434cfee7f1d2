"""Corpora and their documents."""

from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from store.tables.base import Json, Row
from store.tables.folders import Product


class CorpusRow(Product):
    """Raw text and metadata. `ordered` is false for input with no word order.

    `upload` is the folder of the files that it was read from, which other corpora may share.
    """

    __tablename__ = "corpora"
    noun = "corpus"

    name: Mapped[str | None]
    upload: Mapped[int | None] = mapped_column(BigInteger, index=True)
    documents: Mapped[int | None]
    characters: Mapped[int | None] = mapped_column(BigInteger)
    ordered: Mapped[bool] = mapped_column(default=True)
    read_as: Mapped[Json] = mapped_column(default=dict)
    warnings: Mapped[list[str]] = mapped_column(default=list)


class DocumentRow(Row):
    """A document of the corpus that owns `folder`. It has `text` or `tokens`; positions have no gaps."""

    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("folder", "id"), Index(None, "folder", "date"))

    folder: Mapped[int] = mapped_column(ForeignKey("folders.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str]
    date: Mapped[datetime | None]
    meta: Mapped[Json]
    text: Mapped[str | None]
    tokens: Mapped[list[str] | None]
