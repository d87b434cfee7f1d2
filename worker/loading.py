"""Stored models, encoders and corpora, as the engine takes them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import cast

import numpy as np
from sqlalchemy import Text, func

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.editing.lineage import AnnotatedModel, Mark
from engine.encoder.registry import EncoderRegistry
from engine.model.topic_model import TopicModel
from engine.tagging.joined_tags import JoinedRuns
from engine.tagging.rereading import reread
from engine.tagging.stored_tags import StoredRuns
from store import documents, encoders
from store.database import reading
from store.files import ARRAYS
from store.folders import Folder
from store.models import given_labels, given_marks, tagging_of
from store.settings import settings
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.folders import Piece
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
    model: TopicModel,
    corpus: CorpusRow,
    report: Callable[[int], None],
    tagged_by: ModelRow | None = None,
    positions: range | None = None,
) -> Iterator[Corpus]:
    """The corpus, or its documents at these `positions`, as the model reads them, a part at a time.

    `report` is told how many documents are done. Where the model `tagged_by`, which has the same encoder,
    has tagged the corpus, its stored vectors are used.
    """
    texts = text_parts(corpus, positions)
    stored = stored_runs(tagged_by, corpus) if tagged_by and model.clause_reader.is_needed else None
    for number in range(len(texts)):
        part, own = texts.positions(number), list(texts.read(number))
        report(part.start)
        known = range(part.start, min(part.stop, len(stored.lengths))) if stored else range(0)
        read = []
        if stored and known:
            read.append(reread(model, own[: len(known)], stored.documents(known, bool(model.encoder))))
        if len(known) < len(part):
            read.append(model.encode(own[len(known) :]))
        yield Corpus.joined(read)


def joined_runs(model: TopicModel, corpus: CorpusRow, pieces: Sequence[Piece]) -> JoinedRuns:
    """What these pieces of a tagging by the model hold of the corpus's documents."""
    stored = [StoredRuns(partial(Folder(piece.folder).read_arrays, cached=False)) for piece in pieces]
    return JoinedRuns(stored, corpus.numbering.holds, model)


def stored_runs(row: ModelRow, corpus: CorpusRow) -> StoredRuns | None:
    """The model's tags of the corpus's first documents, which are all unless the model is behind."""
    with reading() as session:
        tagging = tagging_of(session, row.id, corpus.id)
    if tagging is None or tagging.status != "succeeded":
        return None
    runs = joined_runs(load_model(row), corpus, tagging.pieces)
    # A tagging that is newer than this state of the corpus may have lost some of its documents.
    return runs if len(runs.lengths) == corpus.numbering.positions(tagging.next_number) else None


def text_parts(corpus: CorpusRow, positions: range | None = None) -> TextParts:
    """The corpus's texts, or those at these consecutive positions, to be read a part at a time."""
    every, characters = range(corpus.documents or 0), corpus.characters or 0
    chosen = every if positions is None else positions
    lengths = _lengths(corpus, chosen) if chosen != every or characters > EVENLY_CUT_CHARACTERS else None

    def at(wanted: range) -> Iterator[str | list[str]]:
        return documents.texts(corpus, chosen[wanted.start : wanted.stop : wanted.step])

    return TextParts(
        len(chosen), characters if lengths is None or chosen == every else int(lengths.sum()), at, lengths
    )


def _lengths(corpus: CorpusRow, positions: range) -> np.ndarray:
    """About the characters of each document. Postgres knows a text's bytes without unpacking it."""
    size = func.length if settings().embedded else func.octet_length
    length = size(func.coalesce(DocumentRow.text, DocumentRow.tokens.cast(Text), ""))
    lengths = np.empty(len(positions), np.int32)
    for first in range(0, len(lengths), LENGTHS_AT_ONCE):
        rows = documents.rows_at(corpus, positions[first : first + LENGTHS_AT_ONCE], length)
        lengths[first : first + LENGTHS_AT_ONCE] = [row[1] for row in rows]
    return lengths
