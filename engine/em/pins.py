"""The texts whose topics a user has settled. The model knows each by a fingerprint, wherever it meets it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.means import Floats, Integers

# An encoder tells apart texts with the same known words. So many of its numbers must agree, to this much.
SKETCH_SIZE, SKETCH_TOLERANCE = 6, 0.002


class Fingerprint(NamedTuple):
    """A hash of a text's known words in any order, and the first numbers of its vector if it has one."""

    words: int
    sketch: tuple[float, ...]

    @property
    def is_blank(self) -> bool:
        return not (self.words or any(self.sketch))


def fingerprints(corpus: Corpus, words: int) -> list[Fingerprint]:
    """One for each document. Only the first `words` of the vocabulary count, since edits can add more."""
    sketches = _sketches(corpus).astype(float).round(4).tolist()
    return list(map(Fingerprint, _hashes(corpus, words).tolist(), map(tuple, sketches)))


@dataclass(frozen=True)
class Pins:
    """Fingerprints in the order of their hashes, each with a value. One text may have several."""

    words: int
    hashes: NDArray[np.int64]
    sketches: NDArray[np.float32]
    values: NDArray[np.int64]

    @classmethod
    def of(cls, words: int, pairs: Iterable[tuple[Fingerprint, int]]) -> Self | None:
        """None if there is nothing to pin."""
        if not (ordered := sorted({pair for pair in pairs if not pair[0].is_blank})):
            return None
        return cls(
            words,
            np.array([each.words for each, _ in ordered], np.int64),
            np.array([each.sketch for each, _ in ordered], np.float32),
            np.array([value for _, value in ordered], np.int64),
        )

    def has(self, fingerprint: Fingerprint) -> bool:
        """Whether this text is among them."""
        sketches = self.sketches[self.hashes == fingerprint.words]
        return bool((abs(sketches - fingerprint.sketch) < SKETCH_TOLERANCE).all(1).any())

    def found_in(self, corpus: Corpus) -> dict[int, Integers]:
        """The values of each document that has any, by its position."""
        hashes, sketches, found = _hashes(corpus, self.words), _sketches(corpus), dict[int, Integers]()
        firsts, ends = self.hashes.searchsorted(hashes), self.hashes.searchsorted(hashes, "right")
        size = min(sketches.shape[1], self.sketches.shape[1])
        for position in np.flatnonzero(firsts < ends).tolist():
            rows = slice(firsts[position], ends[position])
            is_same = (abs(self.sketches[rows, :size] - sketches[position, :size]) < SKETCH_TOLERANCE).all(1)
            if is_same.any():
                found[position] = self.values[rows][is_same]
        return found

    def overrule(self, corpus: Corpus, topics: np.ndarray, p: Floats, thetas: Floats) -> None:
        """Changes in place the tags and each kind of θ that put a pinned text outside all its topics."""
        pinned = self.found_in(corpus)
        for position, allowed in pinned.items():
            for theta in thetas[:, position]:
                if theta.argmax() not in allowed or not theta.any():
                    best, weight = allowed[theta[allowed].argmax()], 0.6 if theta.any() else 1
                    theta *= 1 - weight
                    theta[best] += weight
        units, _ = corpus.units()
        if not topics.shape[1]:
            return
        for position, allowed in (pinned if units is corpus else self.found_in(units)).items():
            tokens = slice(*units.offsets[position : position + 2])
            sums = np.bincount(topics[tokens].ravel(), p[tokens].ravel(), thetas.shape[2])
            if (wrong := sums.argmax()) not in allowed:
                _exchange(topics[tokens], int(wrong), allowed[sums[allowed].argmax()])


def _exchange(topics: np.ndarray, first: int, second: int) -> None:
    """Each of two topics takes the other's place among the tokens' tags."""
    was_first, was_second = topics == first, topics == second
    topics[was_first], topics[was_second] = second, first


def _hashes(corpus: Corpus, words: int) -> NDArray[np.int64]:
    """The sum of a hash of each token, in 52 bits, which JSON holds exactly. No token gives 0."""
    mixed = (corpus.words.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9) * (corpus.words < words)
    sums = np.append(np.uint64(0), mixed.cumsum(dtype=np.uint64))
    return (np.diff(sums[corpus.offsets]) >> np.uint64(12)).astype(np.int64)


def _sketches(corpus: Corpus) -> Floats:
    return corpus.vectors.documents[:, :SKETCH_SIZE] if corpus.vectors else np.zeros((len(corpus), 0))
