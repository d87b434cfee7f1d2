"""Stored models, encoders and corpora, as the engine takes them."""

from functools import partial
from typing import cast

import numpy as np
from sqlalchemy import Text, func, select
from sqlalchemy.orm import Session

from engine.corpus.parts import TextParts
from engine.editing.lineage import AnnotatedModel, Descendant, Mark
from engine.encoder.registry import EncoderRegistry
from engine.model.topic_model import TopicModel
from store import documents, encoders
from store.database import reading
from store.files import ARRAYS
from store.folders import Folder
from store.models import add_labels, add_marks, given_labels, given_marks
from store.settings import settings
from store.tables.base import Json, new_id
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.models import ModelRow, TaggingRow

encoder_registry = EncoderRegistry(encoders, lambda: settings().encoders)


def load_model(row: ModelRow) -> TopicModel:
    """The model that this row has published."""
    return TopicModel.from_arrays(Folder(row.folder).read_arrays(ARRAYS), encoder_registry.identified)


def load_annotated(row: ModelRow) -> AnnotatedModel:
    """The same, with its topics' names and marks as they now stand."""
    with reading() as session:
        names, marks = given_labels(session, row.id), given_marks(session, row.id)
    return AnnotatedModel(load_model(row), names, cast(dict[int, Mark], marks))


def publish_model(session: Session, row: ModelRow, made: Descendant, report: Json | None) -> None:
    """Fill in what a trained and an edited model have in common. One with no corpus has no report."""
    row.changes, row.warnings = [change._asdict() for change in made.changes], made.warnings
    add_labels(session, row.id, made.annotated.names)
    add_marks(session, row.id, made.annotated.marks)
    if report:
        row.verdict, row.warnings = report["verdict"], made.warnings + report["warnings"]
        session.add(
            TaggingRow(id=new_id("tagging"), job_id=row.job_id, model_id=row.id, corpus_id=row.corpus_id)
        )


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
        length = size(func.coalesce(DocumentRow.text, DocumentRow.tokens.cast(Text), ""))
        every = select(length).where(DocumentRow.folder == corpus.folder).order_by(DocumentRow.position)
        for first in range(0, len(lengths), LENGTHS_AT_ONCE):
            some = every.where(DocumentRow.position.between(first, first + LENGTHS_AT_ONCE - 1))
            lengths[first : first + LENGTHS_AT_ONCE] = session.scalars(some).all()
    return lengths
