"""A stored corpus, as the engine reads it."""

from functools import partial

import numpy as np
from sqlalchemy import Text, cast, func, select

from engine.parts import TextParts
from store import documents
from store.database import reading
from store.tables.corpora import CorpusRow, DocumentRow

# Up to this size a corpus is cut as if its documents were equally long, which cannot make a part too large.
EVENLY_CUT_CHARACTERS = 64 << 20
LENGTHS_AT_ONCE = 50_000


def text_parts(corpus: CorpusRow) -> TextParts:
    count, characters = corpus.documents or 0, corpus.characters or 0
    lengths = _lengths(corpus) if characters > EVENLY_CUT_CHARACTERS else None
    return TextParts(count, characters, partial(documents.texts, corpus), lengths)


def _lengths(corpus: CorpusRow) -> np.ndarray:
    """About the characters of each document. Postgres knows a text's bytes without unpacking it."""
    lengths = np.empty(corpus.documents or 0, np.int32)
    with reading() as session:
        size = func.length if session.get_bind().dialect.name == "sqlite" else func.octet_length
        length = size(func.coalesce(DocumentRow.text, cast(DocumentRow.tokens, Text), ""))
        every = select(length).where(DocumentRow.folder == corpus.folder).order_by(DocumentRow.position)
        for first in range(0, len(lengths), LENGTHS_AT_ONCE):
            some = every.where(DocumentRow.position.between(first, first + LENGTHS_AT_ONCE - 1))
            lengths[first : first + LENGTHS_AT_ONCE] = session.scalars(some).all()
    return lengths
