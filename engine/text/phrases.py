"""A vocabulary's phrases, and finding them in text: `credit card`, `New York`, `prise en charge`.

Phrases are shown and not modelled: each of their words keeps its own row of Φ.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.text.normalizer import TermNumbers, Terms
from engine.text.tokens import APART, Gaps

# A table of this many bits rules out most pairs of terms as the start of a sequence.
HASH_BITS = 20
# A phrase has at most this many terms, and a vocabulary at most this many phrases.
LONGEST, MOST_PHRASES = 4, 20_000


@dataclass(frozen=True)
class Phrase:
    """A phrase of the corpus. `share` is the fraction of its rarest word's tokens that stand in it."""

    text: str
    terms: list[str]
    share: float


class SequenceFinder:
    """Finds runs of terms that no punctuation divides."""

    def __init__(self, sequences: Iterable[Sequence[str]], numbers: TermNumbers) -> None:
        self._indexes = {tuple(map(numbers.__getitem__, terms)): n for n, terms in enumerate(sequences)}
        self._lengths: dict[tuple[int, ...], list[int]] = {}  # by the first two terms, the longest first
        for terms in sorted(self._indexes, key=len, reverse=True):
            lengths = self._lengths.setdefault(terms[:2], [])
            lengths += [] if len(terms) in lengths else [len(terms)]
        self._may_open = np.zeros(1 << HASH_BITS if self._indexes else 0, bool)
        self._may_open[_hashes(*np.array([*self._lengths], np.int32).reshape(-1, 2).T)] = True

    def find(self, terms: Terms, gaps: Gaps) -> list[tuple[int, int, int]]:
        """The start, the end and the index of each, from left to right; the longest wins."""
        if not self._indexes:
            return []
        starts = self._may_open.take(_hashes(terms[:-1], terms[1:])).nonzero()[0].tolist()
        listed, between = (tuple(terms.tolist()), gaps.tobytes()) if starts else ((), b"")
        found, end = [], 0
        for start in starts:
            for length in self._lengths.get(listed[start : start + 2], ()) if start >= end else ():
                run = listed[start : start + length]
                if run in self._indexes and APART not in between[start + 1 : start + length]:
                    end = start + len(run)
                    found.append((start, end, self._indexes[run]))
                    break
        return found


def _hashes(firsts: Terms, seconds: Terms) -> Terms:
    return (firsts * 40_503 + seconds) & ((1 << HASH_BITS) - 1)
