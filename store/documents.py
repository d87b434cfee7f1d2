"""Reading a stored corpus."""

from collections.abc import Iterator

from sqlalchemy import select

from store.database import reading
from store.tables.corpora import CorpusRow, DocumentRow

BATCH = 1000


def texts(corpus: CorpusRow) -> Iterator[str | list[str]]:
    """Each document's text or tokens, in order, a batch in memory at a time."""
    everything = select(DocumentRow.text, DocumentRow.tokens).filter_by(folder=corpus.folder)
    for first in range(0, corpus.documents or 0, BATCH):
        batch = everything.where(DocumentRow.position.between(first, first + BATCH - 1))
        with reading() as session:
            rows = session.execute(batch.order_by(DocumentRow.position)).all()
        yield from (text or "" if tokens is None else tokens for text, tokens in rows)
