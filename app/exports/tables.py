"""Φ and θ as tables, a bounded batch at a time, and the legend of their topics."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from app.documents import records
from app.documents.filters import Selection
from app.documents.trends import sizes_of
from app.exports.own_columns import OwnColumns, free_name
from app.loaded.columns import spans
from app.loaded.served import ServedModel
from engine.tagging.document_fit import NO_TOPIC
from store.tables.corpora import DocumentRow

BATCH_VALUES = 1 << 20
LEGEND_WORDS = 10


def phi_tables(model: ServedModel, named: bool) -> Iterator[pa.Table]:
    """A row for each word, with p(w|t) for each topic."""
    phi, words = model.warm.model.em.phi, model.warm.vocabulary.words
    step = BATCH_VALUES // model.warm.topics
    for first in range(0, len(words), step):
        batch = slice(first, first + step)
        yield pa.table({"word": words[batch], **_by_topic(model, named, phi[batch])})


def theta_tables(selection: Selection, method: str, named: bool, typed: bool) -> Iterator[pa.Table]:
    """A row for each document: the user's own columns, then its top topic and its θ."""
    stored = selection.stored
    own, labels = OwnColumns(stored.corpus, typed), pa.array(stored.model.labels)
    for documents in _batches(selection, BATCH_VALUES // (len(own) + stored.model.warm.topics)):
        positions = [document.position for document in documents]
        theta, no_topic = stored.theta(positions, method), stored.topics[positions] == NO_TOPIC
        top = pa.array(stored.topics[positions], pa.int64(), mask=no_topic)
        ours = {
            "top_topic": top,
            "top_label": labels.take(top),
            "top_share": pa.array(theta[np.arange(len(theta)), stored.topics[positions]], mask=no_topic),
            "known_tokens": stored.lengths[positions],
            "fit": stored.fit[positions],
            **_by_topic(stored.model, named, theta, missing=theta.sum(1) == 0),
        }
        table = own.of(documents)
        yield pa.table(table | {free_name(name, table): column for name, column in ours.items()})


def legend(model: ServedModel, selection: Selection | None) -> pa.Table:
    """A row for each topic with its label and words; for documents, also their counts and "No topic"."""
    warm = model.warm
    rows: list[dict] = [
        {
            "topic": topic,
            "label": label,
            "words": ", ".join(warm.words[warm.ranking.top(topic, LEGEND_WORDS)]),
        }
        for topic, label in enumerate(model.labels)
    ]
    if selection:
        sizes = sizes_of(selection)
        for row, size in zip(rows, sizes["items"], strict=True):
            row |= {"documents": size["documents"], "share": float(size["share"])}
        rows.append({"label": "No topic", "documents": sizes["no_topic"]})
    return pa.Table.from_pylist(rows)


def _batches(selection: Selection, size: int) -> Iterator[list]:
    """The documents' rows, at most `size` at a time, and fewer if they are large; one batch or more."""
    stored, content = selection.stored, (DocumentRow.meta, DocumentRow.text, DocumentRow.tokens)
    if not selection.allowed.any():
        yield []
    for first in range(0, len(stored.lengths), size):
        for span in spans(stored.corpus, range(len(stored.lengths))[first : first + size], *content):
            if selection.allowed[span.start : span.stop].any():
                yield [row for row in records.documents_at(stored, span) if selection.allowed[row.position]]


def _by_topic(
    model: ServedModel, named: bool, values: NDArray[np.float32], missing: NDArray[np.bool_] | None = None
) -> dict[str, pa.Array]:
    names = [f"topic_{t}: {label}" if named else f"topic_{t}" for t, label in enumerate(model.labels)]
    columns = np.ascontiguousarray(values.T)
    return {name: pa.array(column, mask=missing) for name, column in zip(names, columns, strict=True)}
