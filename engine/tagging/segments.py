"""A text cut into segments of one topic.

The known tokens are divided into pieces, usually sentences. Of all ways to join the pieces into runs, the
best has the largest Σ_runs (cohesion of the run − cost of the cut that starts it).
"""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.em.em_model import topics_of_words
from engine.em.tagger import Tags
from engine.model.keywords import Ranking
from engine.tagging.offsets import joined
from engine.tagging.stretches import Stretches, tag_sums
from engine.text import Text, Tokens
from engine.text.tokens import ENDS

# How many tokens the corpus's own p(t) and p(w) count for in a run.
TOPIC_PRIOR = 100
WORD_PRIOR = 200
# The most pieces that a run is tried with. Longer spans come from joining runs.
REACH = 48
DEFAULT_PENALTY = 5.0
# In a text with fewer known tokens than this, there is less evidence to be had, and a cut costs less.
LONG_TEXT = 400
# A sentence with more known tokens than this may be cut too, at a higher cost.
LONG_SENTENCE = 40
MID_SENTENCE_COST = 2
# Beyond either of these, in a text of millions of characters, only some of the places are tried.
MAX_PLACES = 50_000
MAX_PLACE_TOPICS = 20_000_000

_SENTENCE_OR_LINE = re.compile(ENDS["sentence"].pattern + r"|\n(?![^\S\n]*+[a-zа-я])")
# What lies between two words and still belongs to the first: not an opening quote or bracket.
_TRAIL = re.compile(r".*\n|.*\s|.*[。！？]|", re.DOTALL)


class Cohesion:
    """A text's known tokens, in pieces between `edges`. Scores are log ratios to the corpus's own mix."""

    def __init__(
        self, words: NDArray[np.int32], edges: NDArray[np.integer], ranking: Ranking, tags: Tags | None
    ) -> None:
        """Where `tags` are given, they stand in for p(t|w), which knows nothing of an encoder."""
        self.edges, self._shares = edges, ranking.shares.clip(1e-30)
        self._rarity = 1 / ranking.word_shares[words].clip(1e-12)
        distinct, self._words = np.unique(words, return_inverse=True)
        self._prior = min(TOPIC_PRIOR, len(words) / 3)
        if tags is None:
            pieces = csr_array(
                (np.ones(len(words), np.float32), self._words, edges), (len(edges) - 1, len(distinct))
            )
            self.topic_counts = pieces @ topics_of_words(ranking.phi[distinct], ranking.shares)[0]
        else:
            self.topic_counts = tag_sums(tags, edges)

    def of_topics(self, counts: NDArray[np.floating]) -> NDArray[np.floating]:
        """Σ_t n_t ln(θ_t / p(t)), for n_t = Σ_i p(t|w_i) and θ = norm(n_t + prior · p(t))."""
        lift = (counts / self._shares + self._prior) / (counts.sum(-1, keepdims=True) + self._prior)
        return (counts * np.log(lift)).sum(-1)

    def runs(self) -> Iterator[NDArray[np.floating]]:
        """For each piece, the scores of the runs that start with it: of their topics, and of their words.

        A word that a run has used c times in n tokens has the probability (c + prior · p(w)) / (n + prior).
        """
        uses, before = _earlier_uses(self._words), np.zeros(len(self._words), int)
        for piece, first in enumerate(self.edges[:-1].tolist()):
            ends = self.edges[piece + 1 : piece + 1 + REACH]
            run = slice(first, ends[-1])
            repeats = uses[run] - before[self._words[run]]
            lifts = (repeats * self._rarity[run] + WORD_PRIOR) / (np.arange(len(repeats)) + WORD_PRIOR)
            topics = self.of_topics(self.topic_counts[piece : piece + REACH].cumsum(0))
            yield topics + np.log(lifts).cumsum()[ends - first - 1]
            np.add.at(before, self._words[first : ends[0]], 1)


def best_cuts(runs: Iterable[NDArray[np.floating]], costs: NDArray[np.floating]) -> list[int]:
    """The edges, from the first to the last, whose runs score most less the cost of starting each."""
    totals, starts = np.append(0, np.full(len(costs), -np.inf)), np.zeros(len(costs) + 1, int)
    for piece, (scores, cost) in enumerate(zip(runs, costs, strict=True)):
        ends, offers = slice(piece + 1, piece + 1 + len(scores)), totals[piece] - cost + scores
        starts[ends][offers > totals[ends]] = piece
        totals[ends] = np.maximum(totals[ends], offers)
    cuts = [len(costs)]
    while cuts[-1]:
        cuts.append(int(starts[cuts[-1]]))
    return cuts[::-1]


def _earlier_uses(words: NDArray[np.integer]) -> NDArray[np.intp]:
    order = np.argsort(words, kind="stable")
    uses = np.empty_like(order)
    uses[order] = np.arange(len(words)) - words[order].searchsorted(words[order])
    return uses


class Segment(NamedTuple):
    """`text[start:end]`, its largest topic, and that topic's mean p(t|i) there."""

    start: int
    end: int
    topic: int
    confidence: float


def segment(text: Text, tokens: Tokens, tags: Tags, ranking: Ranking, penalty: float) -> list[Segment]:
    """Segments that cover one document, or none if it has no known word. Each cut costs `penalty`."""
    known = np.flatnonzero(tokens.words >= 0)
    if not len(known):
        return []
    whole = joined(text)
    sentence_starts = _sentence_starts(text, tokens)
    sentence_of = sentence_starts.searchsorted(known, "right") - 1
    opens_sentence = np.diff(sentence_of, prepend=-1) > 0
    piece_starts = _piece_starts(sentence_of, opens_sentence, len(ranking.shares))
    cohesion = Cohesion(
        tokens.corpus.words,
        np.append(piece_starts, len(known)),
        ranking,
        tags if tokens.corpus.vectors else None,
    )
    sentence_cost = penalty * min(math.log(len(known), LONG_TEXT), 1)
    costs = sentence_cost * np.where(opens_sentence[piece_starts], 1, MID_SENTENCE_COST)
    runs = _joined_runs(best_cuts(cohesion.runs(), costs), cohesion, tags)

    def first_token(first: int) -> int:
        """Sentences with no known word, such as numbers and headings, go with the run that follows them."""
        return sentence_starts[sentence_of[first - 1] + 1] if opens_sentence[first] else known[first]

    inner = [_first_character(whole, tokens, first_token(first)) for first in runs.edges[1:-1]]
    return list(
        map(Segment, [0, *inner], [*inner, len(whole)], runs.topics.tolist(), runs.confidence.tolist())
    )


def _sentence_starts(text: Text, tokens: Tokens) -> NDArray[np.intp]:
    """The first token of each sentence. So is that of a line, unless it goes on in lower case."""
    ends = [found.end() for found in _SENTENCE_OR_LINE.finditer(text)] if isinstance(text, str) else []
    return tokens.starts.searchsorted([0, *ends])


def _piece_starts(sentence_of: NDArray[np.intp], opens_sentence: NDArray[np.bool_], topics: int) -> NDArray:
    """The known tokens that a run may start with: the first of a sentence, and every few in a long one."""
    count = len(sentence_of)
    in_long_sentence = np.bincount(sentence_of)[sentence_of] > min(LONG_SENTENCE, count / 2)
    step = min(1 + count // 100, 8)
    starts = np.flatnonzero(opens_sentence | in_long_sentence & (np.arange(count) % step == 0))
    return starts[:: 1 + len(starts) // min(MAX_PLACES, MAX_PLACE_TOPICS // topics)]


def _joined_runs(cuts: list[int], cohesion: Cohesion, tags: Tags) -> Stretches:
    """Neighbours with the same largest topic are joined, unless their other topics set them apart."""
    edges, counts = cohesion.edges[cuts], np.add.reduceat(cohesion.topic_counts, cuts[:-1])
    alone, together = cohesion.of_topics(counts), cohesion.of_topics(counts[:-1] + counts[1:])
    runs, _ = Stretches.of(edges, tag_sums(tags, edges)).joined(apart=together <= alone[:-1] + alone[1:] - 1)
    return runs


def _first_character(text: str, tokens: Tokens, token: int) -> int:
    trail = _TRAIL.match(text, tokens.ends[token - 1], tokens.starts[token])
    return trail.end() if trail else int(tokens.starts[token])
