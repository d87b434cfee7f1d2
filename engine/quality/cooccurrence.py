"""How often a few given words occur, alone and near each other."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.em.corpus import Corpus
from engine.quality.means import Floats, Integers
from engine.quality.samples import token_documents


class Occurrences(NamedTuple):
    """The tokens of the given words, in the corpus's order."""

    positions: Integers
    documents: Integers
    ranks: Integers
    """The place of each token's word among the given words."""


class Concordance:
    """Finds the tokens of a word without reading the rest of the corpus."""

    def __init__(self, corpus: Corpus, words: int) -> None:
        self.corpus = corpus
        self._documents = token_documents(corpus)
        size = len(corpus.words)
        tokens = sparse.csr_array((np.ones(size, bool), corpus.words, np.arange(size + 1)), (size, words))
        self._tokens = tokens.tocsc()

    def find(self, words: Integers) -> Occurrences:
        found = self._tokens[:, words]
        ranks = np.repeat(np.arange(len(words)), np.diff(found.indptr))
        positions, ranks = np.divmod(np.sort(found.indices * np.int64(len(words)) + ranks), len(words))
        return Occurrences(positions, self._documents[positions], ranks)


def near_pairs(positions: Integers, documents: Integers, window: int) -> tuple[Integers, Integers]:
    """The indexes i < j of all tokens that fit into one window of one document."""
    spaced = positions + documents * window
    left, lefts, rights = np.arange(len(spaced)), [], []
    spaced = np.append(spaced, np.iinfo(np.int64).max)
    for step in range(1, window):
        left = left[spaced[left + step] - spaced[left] < window]
        lefts.append(left)
        rights.append(left + step)
    return np.concatenate(lefts), np.concatenate(rights)


def document_shares(concordance: Concordance, words: Integers, window: int) -> Floats:
    """Newman's P_uv, the share of documents with u and v in one window; P_u is on the diagonal."""
    positions, documents, ranks = concordance.find(words)
    left, right = near_pairs(positions, documents, window)
    size = len(words)
    pairs = np.minimum(ranks[left], ranks[right]) * size + np.maximum(ranks[left], ranks[right])
    keys = np.concatenate([documents[left] * size**2 + pairs, documents * size**2 + ranks * (size + 1)])
    counts = np.bincount(_distinct(keys) % size**2, minlength=size**2).reshape(size, size)
    return np.maximum(counts, counts.T) / max(np.count_nonzero(concordance.corpus.lengths), 1)


def window_shares(concordance: Concordance, words: Integers, window: int) -> Floats:
    """The same with each sliding window as a document, which is how gensim and tomotopy count."""
    positions, documents, ranks = concordance.find(words)
    corpus = concordance.corpus
    windows = np.maximum(corpus.lengths - window + 1, np.sign(corpus.lengths))
    starts = positions[:, None] - np.arange(window)
    inside = starts - corpus.offsets[documents, None]
    tokens, steps = np.nonzero((inside >= 0) & (inside < windows[documents, None]))
    cells = (np.ones(len(tokens), bool), (ranks[tokens], starts[tokens, steps]))
    holds = sparse.csr_array(cells, (len(words), len(corpus.words))).astype(float)
    return (holds @ holds.T).toarray() / max(windows.sum(), 1)


def _distinct(keys: Integers) -> Integers:
    # np.unique hashes, which is several times slower than sorting integers.
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]
