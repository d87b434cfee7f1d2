"""The cohesion of a run of tokens, high for few topics and repeated words, and the best cuts by it."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.em.model import topics_of_words
from engine.model.ranking import Ranking

# How many tokens the corpus's own p(t) and p(w) count for in a run.
TOPIC_PRIOR = 100
WORD_PRIOR = 200
# The most pieces that a run is tried with. Longer spans come from joining runs.
REACH = 48


class Cohesion:
    """A text's known tokens, in pieces between `edges`. Scores are log ratios to the corpus's own mix."""

    def __init__(self, words: NDArray[np.int32], edges: NDArray[np.integer], ranking: Ranking) -> None:
        self.edges, self._shares = edges, ranking.shares.clip(1e-30)
        self._rarity = 1 / ranking.word_shares[words].clip(1e-12)
        distinct, self._words = np.unique(words, return_inverse=True)
        self._prior = min(TOPIC_PRIOR, len(words) / 3)
        pieces = csr_array(
            (np.ones(len(words), np.float32), self._words, edges), (len(edges) - 1, len(distinct))
        )
        self.topic_counts = pieces @ topics_of_words(ranking.phi[distinct], ranking.shares)[0]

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
