"""Stored tags as tables, a run of documents at a time."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from app.documents import records
from app.documents.filters import Selection
from engine.tagging.offsets import joined
from engine.tagging.stored_tags import P_SCALE


def tag_tables(selection: Selection, top: int, named: bool) -> Iterator[pa.Table]:
    """A row for each known token: its place, its word, and its best topics with their p(t|i)."""
    stored = selection.stored
    words, labels = pa.array(stored.model.warm.vocabulary.words), pa.array(stored.model.labels)
    indexes = pa.array(np.arange(len(labels), dtype=np.int32))
    probabilities = pa.array(np.arange(P_SCALE + 1, dtype=np.float32) / np.float32(P_SCALE))
    for first, last in pairwise(stored.firsts.tolist()):
        # The first run gives the file its columns, even if none of its documents is wanted.
        if first and not selection.allowed[first:last].any():
            continue
        documents = records.texts_at(stored, range(first, last))
        tags = records.placed_tags(stored, documents)
        table = {
            "document_id": _column(tags.owners, pa.array([document.id for document in documents])),
            "start": tags.starts,
            "end": tags.ends,
            "text": _written([joined(records.content(document)) for document in documents], tags),
            "word": _column(tags.words, words),
        }
        for rank, (topics, p) in enumerate(zip(tags.topics.T[:top], tags.p.T[:top], strict=True), 1):
            table[f"topic_{rank}"] = _column(topics, indexes)
            if named:
                table[f"label_{rank}"] = _column(topics, labels)
            table[f"p_{rank}"] = _column(np.rint(p * P_SCALE), probabilities)
        allowed = selection.allowed[first:last]
        yield pa.table(table) if allowed.all() else pa.table(table).filter(allowed[tags.owners])


def _column(codes: NDArray, values: pa.Array) -> pa.Array:
    """`values[codes]` as a dictionary column, so that a CSV file spells each value only once."""
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), values, safe=False)


def _written(texts: list[str], tags: records.PlacedTags) -> pa.Array:
    """Each token's own text. Arrow cuts it from the UTF-8 of all texts, with no Python string for a token."""
    origins = np.cumsum([0, *map(len, texts)])
    data = "".join(texts).encode() + b" "
    edges = np.append((np.stack([tags.starts, tags.ends]) + origins[tags.owners]).T, origins[-1])
    if not data.isascii():
        starts_character = np.frombuffer(data, np.uint8) >> 6 != 0b10
        edges = np.flatnonzero(starts_character)[edges]
    offsets = pa.py_buffer(edges.astype(np.int32))
    tokens_and_gaps = pa.StringArray.from_buffers(len(edges) - 1, offsets, pa.py_buffer(data))
    return tokens_and_gaps.take(np.arange(0, len(tokens_and_gaps), 2))
