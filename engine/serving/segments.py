"""A text cut into spans of one topic."""

import math
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.em.infer import Tags
from engine.serving.cohesion import Cohesion, best_cuts
from engine.serving.offsets import joined
from engine.serving.ranking import Ranking
from engine.text import Text, Tokens
from engine.text.scan import scan

DEFAULT_PENALTY = 5.0
# In a text with fewer known tokens than this, there is less evidence to be had, and a cut costs less.
LONG_TEXT = 400
# A sentence with more known tokens than this may be cut too, at a higher cost.
LONG_SENTENCE = 40
MID_SENTENCE_COST = 2
# Beyond either of these, in a text of millions of characters, only some of the places are tried.
MAX_PLACES = 50_000
MAX_PLACE_TOPICS = 20_000_000

# What lies between two words and still belongs to the first: not an opening quote or bracket.
_TRAIL = re.compile(r".*\n|.*\s|.*[。！？]|", re.DOTALL)


class Segment(NamedTuple):
    """`text[start:end]`, its largest topic, and that topic's mean p(t|i) there."""

    start: int
    end: int
    topic: int
    confidence: float


class _Span(NamedTuple):
    first: int
    tag_sums: np.ndarray
    topic_counts: np.ndarray


def segment(text: Text, tokens: Tokens, tags: Tags, ranking: Ranking, penalty: float) -> list[Segment]:
    """Spans that cover one document, or none if it has no known word. Each cut costs `penalty`."""
    known = np.flatnonzero(tokens.words >= 0)
    if not len(known):
        return []
    sentences = np.append(0, np.asarray(next(scan([text], (), "sentence")).borders, int))
    numbers = sentences.searchsorted(known, "right") - 1
    opens = np.diff(numbers, prepend=-1) > 0
    edges = np.append(_places(numbers, opens, len(ranking.shares)), len(known))
    cohesion = Cohesion(tokens.corpus.words, edges, ranking)
    cost = penalty * min(math.log(len(known), LONG_TEXT), 1)
    cuts = best_cuts(cohesion.runs(), cost * np.where(opens[edges[:-1]], 1, MID_SENTENCE_COST))
    spans = _spans(cuts, edges, cohesion, tags)
    firsts, whole = np.array([span.first for span in spans[1:]], int), joined(text)
    # Sentences with no known word, such as numbers and headings, go with what follows them.
    heads = np.where(opens[firsts], sentences.take(numbers[firsts - 1] + 1, mode="clip"), known[firsts])
    places = pairwise([0, *(_start(whole, tokens, head) for head in heads), len(whole)])
    return [
        Segment(*place, int(span.tag_sums.argmax()), min(float(span.tag_sums.max() / length), 1))
        for place, span, length in zip(places, spans, np.diff([0, *firsts, len(known)]), strict=True)
    ]


def _places(sentences: NDArray[np.intp], opens: NDArray[np.bool_], topics: int) -> NDArray[np.intp]:
    """The known tokens that a span may start with."""
    count = len(sentences)
    long = np.bincount(sentences)[sentences] > min(LONG_SENTENCE, count / 2)
    places = np.flatnonzero(opens | long & (np.arange(count) % min(1 + count // 100, 8) == 0))
    return places[:: 1 + len(places) // min(MAX_PLACES, MAX_PLACE_TOPICS // topics)]


def _spans(cuts: list[int], edges: NDArray[np.intp], cohesion: Cohesion, tags: Tags) -> list[_Span]:
    """Neighbours with the same largest topic are joined, unless their other topics set them apart."""
    spans: list[_Span] = []
    for first, last in pairwise(cuts):
        rows, counts = slice(edges[first], edges[last]), cohesion.topic_counts[first:last].sum(0)
        span = _Span(
            rows.start, np.bincount(tags.topics[rows].ravel(), tags.p[rows].ravel(), len(counts)), counts
        )
        if spans and spans[-1].tag_sums.argmax() == span.tag_sums.argmax():
            both = _Span(spans[-1].first, spans[-1].tag_sums + span.tag_sums, spans[-1].topic_counts + counts)
            together, *apart = (cohesion.of_topics(each.topic_counts) for each in (both, spans[-1], span))
            if together > sum(apart) - 1:
                span = both
                spans.pop()
        spans.append(span)
    return spans


def _start(text: str, tokens: Tokens, token: int) -> int:
    trail = _TRAIL.match(text, tokens.ends[token - 1], tokens.starts[token])
    return trail.end() if trail else int(tokens.starts[token])
