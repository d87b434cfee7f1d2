"""A vector for each clause and each document of some texts.

Each clause is encoded by itself: within a whole sentence, every word's state leans towards its main subject.
A clause's vector is the sum of its states, with a share of its neighbours', which decides for a vague one.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Vectors
from engine.encoder.encoder import Encoder
from engine.means import unit
from engine.text.tokens import ENDS

NEIGHBOUR_SHARE = 0.3
# In characters. A sentence is cut only into parts of at least the first, and always to about the second.
SHORTEST_CLAUSE, LONGEST_CLAUSE = 14, 200
# A shorter sentence, such as "Hi.", goes with the next. That also bounds the vectors that a text can have.
SHORTEST_SENTENCE = 8

_CLAUSE_START = re.compile(
    r"[,;]\s+|[，；]|\n(?![^\S\n]*+[a-zа-я])|\s(?=(?:and|but|also|plus|und|aber|et|mais|y|pero|и|но)\s)"
)
_HAS_CONTENT = re.compile(r"[^\W_]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def vectors_of(
    encoder: Encoder, texts: list[str], starts: NDArray[np.int64], offsets: NDArray[np.int64]
) -> Vectors:
    """Text d has the tokens `offsets[d]:offsets[d + 1]`, which begin at the characters `starts`."""
    clauses = [dict(clauses_of(text)) or {0: ""} for text in texts]
    numbers: dict[str, int] = {}
    order = [numbers.setdefault(clause, len(numbers)) for own in clauses for clause in own.values()]
    sums = encoder.summed_states(list(numbers))[order]
    firsts = np.cumsum([0, *map(len, clauses)])
    rows = np.empty(len(starts), np.int32)
    for own, first_clause, (first, end) in zip(clauses, firsts, pairwise(offsets.tolist()), strict=False):
        rows[first:end] = first_clause + np.searchsorted([*own][1:], starts[first:end], "right")
    shares = np.where(np.isin(np.arange(1, len(sums)), firsts), 0, np.float32(NEIGHBOUR_SHARE))[:, None]
    mixed = sums.copy()
    mixed[1:] += shares * sums[:-1]
    mixed[:-1] += shares * sums[1:]
    return Vectors(unit(mixed), rows, unit(np.add.reduceat(sums, firsts[:-1])) if texts else sums)


def clauses_of(text: str) -> Iterator[tuple[int, str]]:
    """Each clause that has a letter or a digit, and where it starts."""
    text = _SURROGATE.sub(" ", text)
    starts = [0]
    for found in ENDS["sentence"].finditer(text):
        if found.end() >= starts[-1] + SHORTEST_SENTENCE:
            starts.append(found.end())
    for sentence in pairwise([*starts, len(text)]):
        for start, end in pairwise(_edges(text, *sentence)):
            if _HAS_CONTENT.search(text, start, end):
                yield start, " ".join(text[start:end].split())


def _edges(text: str, start: int, end: int) -> Iterator[int]:
    """A sentence is cut after a comma and before a conjunction, and a long part evenly, at spaces."""
    cuts = [start]
    for found in _CLAUSE_START.finditer(text, start, end):
        if cuts[-1] + SHORTEST_CLAUSE <= found.end() <= end - SHORTEST_CLAUSE:
            cuts.append(found.end())
    for first, last in pairwise([*cuts, end]):
        yield first
        parts = -(-(last - first) // LONGEST_CLAUSE)
        for middle in (first + (last - first) * part // parts for part in range(1, parts)):
            yield max(text.find(" ", middle, middle + SHORTEST_CLAUSE), middle)
    yield end
