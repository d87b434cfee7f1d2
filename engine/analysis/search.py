"""How well documents answer a query: by its words, by its topics and by its meaning."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.clustering.centres import Centres
from engine.corpus.arrays import Corpus
from engine.encoder.encoder import Encoder

# BM25's usual constants: how soon repeats of a word stop counting, and how far length counts against them.
SATURATION, LENGTH_PENALTY = 1.2, 0.75
# A cell is a document in the high bits of a number, and a word in these.
LOW_BITS = (1 << 32) - 1
WEIGHTS = {"words": 2, "topics": 1, "meaning": 2}
# Someone who types a few words wants those very words.
KEYWORD_WEIGHTS, MAX_KEYWORDS = WEIGHTS | {"words": 8}, 4


class Bm25(NamedTuple):
    """Okapi BM25 in a corpus of so many documents, of this mean length."""

    documents: int
    mean_length: float

    @classmethod
    def of(cls, lengths: NDArray[np.integer]) -> Self:
        return cls(len(lengths), max(lengths.sum() / max(len(lengths), 1), 1))

    def scores(self, part: Corpus, words: NDArray[np.integer], holders: NDArray) -> NDArray[np.float32]:
        """The scores of some documents for these sorted words, each of which `holders` documents hold."""
        hits = np.flatnonzero(np.isin(part.words, words, kind="table"))
        documents = part.offsets.searchsorted(hits, "right") - 1
        cells, counts = np.unique(documents << 32 | words.searchsorted(part.words[hits]), return_counts=True)
        documents, columns = cells >> 32, cells & LOW_BITS
        terms = self.terms(counts, part.lengths[documents], holders[columns])
        return np.bincount(documents, terms, len(part)).astype(np.float32)

    def terms(self, counts: Any, lengths: NDArray[np.integer], holders: Any) -> NDArray[np.float64]:
        """What a word adds to the score of a document of this length that has it `counts` times."""
        rarity = np.log1p((self.documents - holders + 0.5) / (holders + 0.5))
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths / self.mean_length)
        return rarity * counts / (counts + damping)


def count_holders(parts: Iterable[Corpus], words: int) -> NDArray[np.int64]:
    """How many documents of these parts hold each word of a vocabulary of this size."""
    holders = np.zeros(words, np.int64)
    for part in parts:
        cells = np.sort(part.token_documents << 32 | part.words)
        np.add.at(holders, cells[np.diff(cells, prepend=-1) > 0] & LOW_BITS, 1)
    return holders


def holds(part: Corpus, word: int) -> NDArray[np.bool_]:
    """Whether each document holds the word."""
    return np.diff(np.flatnonzero(part.words == word).searchsorted(part.offsets)) > 0


def is_spelled_out(form: str, encoder: Encoder) -> bool:
    """Whether the encoder has to read it by ones and twos of Latin letters or digits, as it does "xqzvk".

    The vector of such a form tells its spelling, and no meaning.
    """
    if not form.isascii() or encoder.knows(form):
        return False
    return len(form) <= 2 * (encoder.count_pieces([f"{form} {form}"]) - encoder.count_pieces([form]))


def cosines(centres: Centres, blocks: Iterable[NDArray[np.floating]], query: NDArray[np.floating]) -> NDArray:
    """Each vector's cosine with the query's, or 0 if negative, once the corpus's mean is taken from both."""
    [direction] = centres.centred(query[None].astype(np.float32))
    found = [centres.centred(vectors.astype(np.float32)) @ direction for vectors in blocks]
    return np.concatenate(found).clip(0, 1)


def combined(scores: dict[str, NDArray[np.floating]], weights: dict[str, int]) -> NDArray[np.floating]:
    """The weighted mean of those of the three scores that there are, each from 0 to 1."""
    total = sum(weights[name] for name in scores)
    return np.sum([weights[name] / total * values for name, values in scores.items()], axis=0).clip(0, 1)
