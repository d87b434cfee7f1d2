"""Stored tags as tables, a run of documents at a time."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

from app.documents import records
from app.documents.filters import Selection
from engine.tagging.offsets import joined


def tag_tables(selection: Selection, top: int, named: bool) -> Iterator[pa.Table]:
    """A row for each known token: its place, its word, and its best topics with their p(t|i)."""
    stored = selection.stored
    words, labels = pa.array(stored.model.warm.vocabulary.words), pa.array(stored.model.labels)
    for first, last in pairwise(stored.firsts.tolist()):
        # The first run gives the file its columns, even if none of its documents is wanted.
        if first and not selection.allowed[first:last].any():
            continue
        documents = records.texts_at(stored, range(first, last))
        tags = records.placed_tags(stored, documents)
        table = {
            "document_id": pa.array([document.id for document in documents]).take(tags.owners),
            "start": tags.starts,
            "end": tags.ends,
            "text": _written([joined(records.content(document)) for document in documents], tags),
            "word": words.take(tags.words),
        }
        for rank, (topics, p) in enumerate(zip(tags.topics.T[:top], tags.p.T[:top], strict=True), 1):
            table[f"topic_{rank}"] = topics.astype(np.int32)
            if named:
                table[f"label_{rank}"] = labels.take(table[f"topic_{rank}"])
            table[f"p_{rank}"] = p
        allowed = selection.allowed[first + tags.owners]
        yield pa.table(table) if allowed.all() else pa.table(table).filter(allowed)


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
