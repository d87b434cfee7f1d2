"""A text cut into spans of one topic."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.serving.offsets import joined
from engine.serving.ranking import Ranking
from engine.text import Text, Tokens
from engine.text.scan import scan

DEFAULT_PENALTY = 2.0
MID_SENTENCE = 2
TOPICAL_SHARE = 0.3
BLOCK = 1024

# What lies between two words and still belongs to the first: not an opening quote or bracket.
_TRAIL = re.compile(r".*\n|.*\s|.*[。！？]|", re.DOTALL)


class Segment(NamedTuple):
    """`text[start:end]`, which holds the known tokens from `first` up to `last`."""

    start: int
    end: int
    topic: int
    first: int
    last: int


def segment(text: Text, tokens: Tokens, ranking: Ranking, penalty: float = DEFAULT_PENALTY) -> list[Segment]:
    """Spans that cover one document, or none if it has no known word.

    They are the likeliest path through topics if a word comes from its span's topic with probability
    `TOPICAL_SHARE`, else from p(w), and a change of topic costs `penalty` · ln T: more inside a sentence.
    """
    known = np.flatnonzero(tokens.words >= 0)
    if not len(known):
        return []
    sentences = np.append(0, np.asarray(next(scan([text], (), "sentence")).borders, int))
    # A span that starts with a known token takes in the unknown ones before it, back to the sentence's start.
    opening = sentences[sentences.searchsorted(known, "right") - 1]
    opens = opening > np.append(-1, known[:-1])
    costs = penalty * np.log(len(ranking.shares)) * np.where(opens, 1, MID_SENTENCE)
    path = best_path(_evidence(tokens.corpus.words, ranking), costs)
    firsts, whole = [first for first, _ in path], joined(text)
    starts = [_start(whole, tokens, opening[first] if opens[first] else known[first]) for first in firsts[1:]]
    spans = zip(pairwise([0, *starts, len(whole)]), path, [*firsts[1:], len(known)], strict=True)
    return [Segment(start, end, topic, first, last) for (start, end), (first, topic), last in spans]


def _evidence(words: NDArray[np.int32], ranking: Ranking) -> Iterator[NDArray[np.floating]]:
    for first in range(0, len(words), BLOCK):
        block = words[first : first + BLOCK]
        lift = ranking.phi[block] * (ranking.shares > 0) / ranking.word_shares[block, None].clip(1e-30)
        yield from np.log(TOPICAL_SHARE * lift + 1 - TOPICAL_SHARE, dtype=np.float64)


def best_path(evidence: Iterator[NDArray[np.floating]], costs: NDArray[np.floating]) -> list[tuple[int, int]]:
    """Viterbi: each span's first token and topic. All changes cost the same, so no I × T table is needed."""
    scores = next(evidence).copy()
    entered, best = np.zeros(len(scores), int), int(scores.argmax())
    lasts = [(0, best)]
    for position, (row, cost) in enumerate(zip(evidence, costs[1:].tolist(), strict=True), 1):
        changed = scores[best] - cost
        entered[scores < changed] = position
        scores = np.maximum(scores, changed) + row
        best = int(scores.argmax())
        lasts.append((int(entered[best]), best))
    path = [lasts[-1]]
    while path[-1][0]:
        path.append(lasts[path[-1][0] - 1])
    return path[::-1]


def _start(text: str, tokens: Tokens, token: int) -> int:
    trail = _TRAIL.match(text, tokens.ends[token - 1], tokens.starts[token])
    return trail.end() if trail else int(tokens.starts[token])
