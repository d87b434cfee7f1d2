"""Corpora and their documents."""

from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from store.numbering import Numbering, unpack
from store.tables.base import Json, Row
from store.tables.folders import GrowingProduct


class CorpusRow(GrowingProduct):
    """Raw text and metadata. `ordered` is false for input with no word order.

    `upload` is the folder of the files that it was read from, which other corpora may share.
    `removed` marks the replaced and erased documents, and `purged` counts those of which nothing is left.
    A loaded row is one whole state of the corpus, whatever happens to the corpus meanwhile.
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
    removed: Mapped[bytes | None]
    purged: Mapped[int] = mapped_column(default=0, server_default="0")

    @property
    def corpus_ids(self) -> list[str]:
        return [self.id]

    @property
    def numbering(self) -> Numbering:
        """The numbers of its documents."""
        return unpack(self.next_number, self.removed)

    @property
    def revision(self) -> int:
        """Rises whenever a document comes or goes."""
        return self.next_number + len(self.numbering.removed)

    @property
    def key(self) -> tuple:
        """Stands for its documents in a cache. The revision alone could come again after a restore."""
        return self.pieces[-1].folder, self.revision, hash(self.removed)


class DocumentRow(Row):
    """A document of the corpus that owns `folder`. It has `text` or `tokens`."""

    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("folder", "id"), Index(None, "folder", "date"))

    folder: Mapped[int] = mapped_column(ForeignKey("folders.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column("position", key="number", primary_key=True)
    id: Mapped[str]
    date: Mapped[datetime | None]
    meta: Mapped[Json]
    text: Mapped[str | None]
    tokens: Mapped[list[str] | None]
