"""Writing and reading a corpus's documents in bulk."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from store.database import reading
from store.tables.corpora import CorpusRow, DocumentRow

BATCH = 1000
BATCH_CHARACTERS = 16 << 20

Fields = tuple[str, str, list[str] | None, dict[str, Any], datetime | None]


def add(session: Session, folder: int, first: int, documents: Iterable[Fields]) -> None:
    """Store documents, each its id, text, tokens, meta and date, from position `first` on."""
    rows = [
        {"folder": folder, "position": position, "id": id, "date": date, "meta": meta}
        | ({"text": text, "tokens": None} if tokens is None else {"text": None, "tokens": tokens})
        for position, (id, text, tokens, meta, date) in enumerate(documents, first)
    ]
    session.connection().execute(insert(DocumentRow), rows)


def batch_size(corpus: CorpusRow) -> int:
    """How many of this corpus's documents to hold at once: fewer if they are books."""
    return min(BATCH, 1 + BATCH_CHARACTERS * (corpus.documents or 0) // (corpus.characters or 1))


def texts(corpus: CorpusRow) -> Iterator[str | list[str]]:
    """Each document's text or tokens, in order, a batch in memory at a time."""
    everything = select(DocumentRow.text, DocumentRow.tokens).filter_by(folder=corpus.folder)
    size = batch_size(corpus)
    for first in range(0, corpus.documents or 0, size):
        batch = everything.where(DocumentRow.position.between(first, first + size - 1))
        with reading() as session:
            rows = session.execute(batch.order_by(DocumentRow.position)).all()
        yield from (text or "" if tokens is None else tokens for text, tokens in rows)
