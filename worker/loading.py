"""Stored models, encoders and corpora, as the engine takes them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

import numpy as np
from sqlalchemy import Text, func, select

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.editing.lineage import AnnotatedModel, Mark
from engine.encoder.registry import EncoderRegistry
from engine.model.topic_model import TopicModel
from engine.tagging.rereading import reread
from engine.tagging.stored_tags import StoredRuns
from store import documents, encoders
from store.database import reading
from store.files import ARRAYS
from store.folders import Folder
from store.models import given_labels, given_marks, tagging_of
from store.settings import settings
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.models import ModelRow

encoder_registry = EncoderRegistry(encoders, lambda: settings().encoders)


def load_model(row: ModelRow) -> TopicModel:
    """The model that this row has published."""
    return TopicModel.from_arrays(Folder(row.folder).read_arrays(ARRAYS), encoder_registry.identified)


def load_annotated(row: ModelRow) -> AnnotatedModel:
    """The same, with its topics' names and marks as they now stand."""
    with reading() as session:
        names, marks = given_labels(session, row.id), given_marks(session, row.id)
    return AnnotatedModel(load_model(row), names, cast(dict[int, Mark], marks))


# Up to this size a corpus is cut as if its documents were equally long, which cannot make a part too large.
EVENLY_CUT_CHARACTERS = 64 << 20
LENGTHS_AT_ONCE = 50_000


def encoded_parts(
    model: TopicModel, corpus: CorpusRow, report: Callable[[int], None], tagged_by: ModelRow | None = None
) -> Iterator[Corpus]:
    """The corpus as the model reads it, a part at a time. `report` is told how many documents are done.

    If the model `tagged_by`, which has the same encoder, has tagged the corpus, its stored vectors are used.
    """
    texts = text_parts(corpus)
    stored = _stored_runs(tagged_by, corpus) if tagged_by and model.clause_reader.is_needed else None
    for number in range(len(texts)):
        positions, own = texts.positions(number), list(texts.read(number))
        report(positions.start)
        yield (
            reread(model, own, stored.documents(positions, with_vectors=bool(model.encoder)))
            if stored
            else model.encode(own)
        )


def _stored_runs(model: ModelRow, corpus: CorpusRow) -> StoredRuns | None:
    with reading() as session:
        tagging = tagging_of(session, model.id, corpus.id)
    is_ready = tagging is not None and tagging.status == "succeeded"
    return StoredRuns(Folder(tagging.folder).read_arrays) if tagging and is_ready else None


def text_parts(corpus: CorpusRow) -> TextParts:
    """The corpus's texts, to be read a part at a time."""
    count, characters = corpus.documents or 0, corpus.characters or 0
    lengths = _lengths(corpus) if characters > EVENLY_CUT_CHARACTERS else None
    return TextParts(count, characters, partial(documents.texts, corpus), lengths)


def _lengths(corpus: CorpusRow) -> np.ndarray:
    """About the characters of each document. Postgres knows a text's bytes without unpacking it."""
    lengths = np.empty(corpus.documents or 0, np.int32)
    with reading() as session:
        size = func.length if session.get_bind().dialect.name == "sqlite" else func.octet_length
        length = size(func.coalesce(DocumentRow.text, DocumentRow.tokens.cast(Text), ""))
        every = select(length).where(DocumentRow.folder == corpus.folder).order_by(DocumentRow.position)
        for first in range(0, len(lengths), LENGTHS_AT_ONCE):
            some = every.where(DocumentRow.position.between(first, first + LENGTHS_AT_ONCE - 1))
            lengths[first : first + LENGTHS_AT_ONCE] = session.scalars(some).all()
    return lengths
