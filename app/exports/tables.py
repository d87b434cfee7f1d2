"""Φ, θ and tags as tables, a bounded batch at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from app.documents import records
from app.loaded import columns
from app.loaded.stored import TaggedCorpus
from app.loaded.warm import WarmModel
from engine.tagging.offsets import joined

BATCH_VALUES = 1 << 20
TYPES = {"int": pa.int64(), "float": pa.float64(), "bool": pa.bool_(), "str": pa.string()}


def phi_tables(warm: WarmModel) -> Iterator[pa.Table]:
    """A row for each word, with p(w|t) for each topic."""
    step, words = BATCH_VALUES // warm.topics, warm.vocabulary.words
    for first in range(0, len(words), step):
        yield pa.table(
            {"word": words[first : first + step], **_by_topic(warm.model.em.phi[first : first + step])}
        )


def theta_tables(stored: TaggedCorpus, method: str) -> Iterator[pa.Table]:
    """A row for each document: the user's own columns, then its top topic and its θ."""
    fields, labels = columns.fields(stored.corpus), pa.array(stored.model.labels)
    for first, theta in stored.thetas(method):
        documents = records.documents_at(stored, range(first, first + len(theta)))
        lengths = stored.lengths[first : first + len(theta)]
        top, empty = theta.argmax(1), lengths == 0
        table = _own_columns(stored.corpus.read_as, fields, documents)
        ours = {"top_topic": pa.array(top, mask=empty), "top_label": labels.take(pa.array(top, mask=empty))}
        ours |= {
            "top_share": pa.array(theta.max(1), mask=empty),
            "known_tokens": lengths,
            **_by_topic(theta, empty),
        }
        yield pa.table(table | {_free(name, table): column for name, column in ours.items()})


def tag_tables(stored: TaggedCorpus, top: int) -> Iterator[pa.Table]:
    """A row for each known token: its place, its word, and its best topics with their p(t|i)."""
    words = pa.array(stored.model.warm.vocabulary.words)
    for first, last in pairwise(stored.firsts.tolist()):
        documents = records.documents_at(stored, range(first, last))
        tagged = records.stored_tags(stored, documents, top)
        tokens, known = tagged.tokens, tagged.tokens.words >= 0
        owners = np.repeat(np.arange(len(documents)), tokens.corpus.lengths)
        table = {"document_id": pa.array([document.id for document in documents]).take(owners)}
        table |= {"start": tokens.starts[known], "end": tokens.ends[known]}
        table |= {
            "text": pa.array(tokens.forms, pa.string()).filter(known),
            "word": words.take(tokens.corpus.words),
        }
        for rank in range(tagged.p.shape[1]):
            table |= {
                f"topic_{rank + 1}": tagged.topics[:, rank].astype(np.int32),
                f"p_{rank + 1}": tagged.p[:, rank],
            }
        yield pa.table(table)


def _own_columns(read_as: dict[str, Any], fields: dict[str, str], documents: list[Any]) -> dict[str, Any]:
    """The id, the text and the metadata, under the names and in the order of the uploaded file."""
    table = {}
    for name, kind in fields.items():
        values = [document.meta.get(name) for document in documents]
        table[name] = pa.array(map(columns.as_text, values) if kind == "str" else values, TYPES[kind])
    ids = _free(read_as.get("id_column") or "id", table)
    table[ids] = [document.id for document in documents]
    table[_free(read_as.get("text_column") or "text", table)] = [
        joined(records.content(row)) for row in documents
    ]
    listed = [name for name in read_as.get("columns", []) if name in table]
    return {name: table[name] for name in [*([] if ids in listed else [ids]), *listed, *table]}


def _by_topic(values: NDArray[np.float32], missing: NDArray[np.bool_] | None = None) -> dict[str, pa.Array]:
    return {
        f"topic_{t}": pa.array(column, mask=missing)
        for t, column in enumerate(np.ascontiguousarray(values.T))
    }


def _free(name: str, table: dict[str, Any]) -> str:
    """The name, with underscores after it while one of the user's columns has it."""
    return _free(f"{name}_", table) if name in table else name
