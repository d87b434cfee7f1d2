"""How well documents answer a query: by its words, by its topics and by its meaning."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from engine.corpus import Corpus
from engine.em.centres import Centres

# BM25's usual constants: how soon repeats of a word stop counting, and how far length counts against them.
SATURATION, LENGTH_PENALTY = 1.2, 0.75
BLOCK_VECTORS = 1024
WEIGHTS = {"words": 2, "topics": 1, "meaning": 2}
# Someone who types a few words wants those very words.
KEYWORD_WEIGHTS, MAX_KEYWORDS = WEIGHTS | {"words": 8}, 4


def word_counts(parts: Iterable[Corpus], words: NDArray[np.integer]) -> coo_array:
    """How often each document of these consecutive parts has each of the distinct words, given in order."""
    documents, columns, first = [np.empty(0, np.intp)], [np.empty(0, np.intp)], 0
    for part in parts:
        hits = np.flatnonzero(np.isin(part.words, words, kind="table"))
        documents.append(first + part.offsets.searchsorted(hits, "right") - 1)
        columns.append(words.searchsorted(part.words[hits]))
        first += len(part)
    cells = np.concatenate(documents), np.concatenate(columns)
    # Compressing the rows adds up a word's repeats.
    return coo_array((np.ones(len(cells[0]), np.float32), cells), (first, len(words))).tocsr().tocoo()


def bm25(counts: coo_array, lengths: NDArray[np.integer]) -> NDArray:
    """Each document's Okapi BM25 score, from its counts of the query's words."""
    holders = np.bincount(counts.col, minlength=counts.shape[1])
    rarity = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5))
    relative_lengths = lengths[counts.row] / max(lengths.mean(), 1)
    damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relative_lengths)
    return np.bincount(counts.row, rarity[counts.col] * counts.data / (counts.data + damping), len(lengths))


def cosines(centres: Centres, vectors: NDArray[np.floating], query: NDArray[np.floating]) -> NDArray:
    """Each vector's cosine with the query's, or 0 if negative, once the corpus's mean is taken from both."""
    [direction] = centres.centred(query[None].astype(np.float32))
    blocks = np.array_split(vectors, 1 + len(vectors) // BLOCK_VECTORS)
    return np.concatenate([centres.centred(block.astype(np.float32)) @ direction for block in blocks]).clip(
        0, 1
    )


def combined(scores: dict[str, NDArray[np.floating]], weights: dict[str, int]) -> NDArray[np.floating]:
    """The weighted mean of those of the three scores that there are, each from 0 to 1."""
    total = sum(weights[name] for name in scores)
    return np.sum([weights[name] / total * values for name, values in scores.items()], axis=0).clip(0, 1)
