"""A vector for each clause and each document of some texts.

Each sentence is encoded by itself. A clause's vector is the sum of its word pieces' states, with a share of
its sentence's and of the neighbouring sentences', so that a few words are read in their context.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.corpus import Vectors
from engine.encoder.encoder import Encoder, Pieces
from engine.means import unit
from engine.text.scan import ENDS

SENTENCE_SHARE, NEIGHBOUR_SHARE = 0.25, 0.15
# In word pieces.
SHORTEST_CLAUSE, LONGEST_CLAUSE = 4, 20

_CLAUSE_START = re.compile(
    r"(?:[,;:]\s|[\n，；、—]|\s[-–]\s)\s*|\s(?=(?:and|but|also|plus|und|aber|et|mais|y|pero|и|но)\s)",
    re.IGNORECASE,
)
_HAS_CONTENT = re.compile(r"[^\W_]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Clauses(NamedTuple):
    """Where some clauses start in their text, and the sum of the states of each."""

    starts: NDArray[np.int64]
    sums: NDArray[np.float32]


def vectors_of(
    encoder: Encoder, texts: list[str], starts: NDArray[np.int64], offsets: NDArray[np.int64]
) -> Vectors:
    """Text d has the tokens `offsets[d]:offsets[d + 1]`, which begin at the characters `starts`."""
    sentences = [list(_sentences(text)) for text in texts]
    clauses = _encode_once(encoder, [sentence for own in sentences for _, sentence in own])
    documents, rows = np.zeros((len(texts), encoder.size), np.float32), np.empty(len(starts), np.int32)
    vectors, count = [], 0
    for number, (first, end) in enumerate(pairwise(offsets.tolist())):
        parts = [
            Clauses(origin + each.starts, each.sums)
            for origin, text in sentences[number]
            for each in clauses[text]
        ]
        parts = parts or [Clauses(np.zeros(1, np.int64), documents[number, None])]
        totals = np.array([part.sums.sum(0) for part in parts])
        documents[number] = totals.sum(0)
        vectors += [part.sums + context for part, context in zip(parts, _contexts(totals), strict=True)]
        clause_starts = np.concatenate([part.starts for part in parts])
        rows[first:end] = count + clause_starts[1:].searchsorted(starts[first:end], "right")
        count += len(clause_starts)
    return Vectors(unit(np.concatenate([documents[:0], *vectors])), rows, unit(documents))


def _sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence that has a letter or a digit, and where it starts."""
    text = _SURROGATE.sub(" ", text)
    for start, end in pairwise([0, *(found.end() for found in ENDS["sentence"].finditer(text)), len(text)]):
        if _HAS_CONTENT.search(text, start, end):
            yield start, text[start:end].rstrip()


def _encode_once(encoder: Encoder, sentences: list[str]) -> dict[str, list[Clauses]]:
    """The clauses of each distinct sentence, stretch by stretch."""
    distinct, found = list(dict.fromkeys(sentences)), defaultdict(list)
    for pieces in encoder.pieces(distinct):
        sentence = distinct[pieces.sentence]
        firsts = _first_pieces(sentence, pieces)
        found[sentence].append(Clauses(pieces.starts[firsts], np.add.reduceat(pieces.states, firsts)))
    for stretches in found.values():
        stretches.sort(key=lambda stretch: stretch.starts[0])
    return found


def _first_pieces(sentence: str, pieces: Pieces) -> list[int]:
    """Clauses start after a comma or at a conjunction, and long ones are cut evenly."""
    starts, edges = pieces.starts, [0]
    for found in _CLAUSE_START.finditer(sentence, starts[0], starts[-1]):
        piece = int(starts.searchsorted(found.end()))
        if edges[-1] + SHORTEST_CLAUSE <= piece <= len(starts) - SHORTEST_CLAUSE:
            edges.append(piece)
    firsts = []
    for first, end in pairwise([*edges, len(starts)]):
        parts = -(-(end - first) // LONGEST_CLAUSE)
        firsts += [first + (end - first) * part // parts for part in range(parts)]
    return firsts


def _contexts(sentences: NDArray[np.float32]) -> NDArray[np.float32]:
    """What each sentence's clauses get from it and from its neighbours."""
    contexts = SENTENCE_SHARE * sentences
    contexts[1:] += NEIGHBOUR_SHARE * sentences[:-1]
    contexts[:-1] += NEIGHBOUR_SHARE * sentences[1:]
    return contexts
