"""Statistics of conditional independence, means of a loss ℓ_dw weighted by n_tdw, and their thresholds."""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from engine.corpus.arrays import Corpus
from engine.em.tagger import QUICK_TOP, Tagger
from engine.means import FLOOR, Floats, Integers, group_sums, ratio

VALUES_IN_CACHE = 1 << 16


class TaggedSample(NamedTuple):
    """A corpus with each token's likeliest topics, their p_ti, and each document's θ."""

    corpus: Corpus
    topics: Integers
    p: Floats
    theta: Floats

    @classmethod
    def of(cls, tagger: Tagger, corpus: Corpus) -> Self:
        # Both kinds of θ, as for the stored tags: one kind alone would compile another program.
        tags = tagger.tag(corpus, QUICK_TOP)
        return cls(corpus, tags.topics, tags.p, tags.mean)


class Cells(NamedTuple):
    """For each token: n_dw, n_d and p(w|d) of its word and document."""

    repeats: Floats
    length: Floats
    p: Floats


LOSSES: dict[str, Callable[[Cells, float], Floats]] = {
    "kl": lambda cells, _: np.log(cells.repeats / cells.length / cells.p),
    "log": lambda cells, _: -np.log(cells.p),
    "binary": lambda cells, alpha: (cells.p < alpha / cells.length).astype(float),
}


def token_losses(
    tagged: TaggedSample, phi: Floats, loss: str, alpha: float = 1, ignore_counts: bool = False
) -> tuple[Floats, Floats]:
    """Each token's weight and ℓ_dw. With counts ignored n_dw is 1, so a word's tokens share one unit."""
    documents = tagged.corpus.token_documents
    keys, cell, counts = np.unique(
        documents * len(phi) + tagged.corpus.words, return_inverse=True, return_counts=True
    )
    p = np.maximum(word_probabilities(phi, tagged.theta, *np.divmod(keys, len(phi))), FLOOR)
    weights = 1 / counts[cell] if ignore_counts else np.ones(len(cell))
    cells = Cells(counts[cell] * weights, np.bincount(documents, weights)[documents], p[cell])
    return weights, LOSSES[loss](cells, alpha)


def word_probabilities(phi: Floats, theta: Floats, documents: Integers, words: Integers) -> Floats:
    """p(w|d) = Σ_t φ_wt θ_td for the given pairs only."""
    p, step = np.empty(len(words)), VALUES_IN_CACHE // phi.shape[1]
    for start in range(0, len(words), step):
        rows = slice(start, start + step)
        p[rows] = np.einsum("it,it->i", phi.take(words[rows], 0), theta.take(documents[rows], 0))
    return p


class Sums(NamedTuple):
    """The numerators and denominators of the four statistics, stacked as `group_sums` does."""

    topics: Floats
    """S_t."""
    words: Floats
    """S_wt, for the pairs of word and topic that have a slot."""
    documents: Floats
    """S_d."""
    documents_in_topic: Floats
    """S_td, for one topic of each document."""


def statistic_sums(
    tagged: TaggedSample, weights: Floats, losses: Floats, slots: Integers, main: Integers
) -> Sums:
    """`slots[w, t]` numbers the wanted S_wt from 1, and `main[d]` is the topic of the wanted S_td."""
    corpus, topics, p, theta = tagged
    documents, mass = corpus.token_documents, p * weights[:, None]
    by_topic = mass.ravel(), np.repeat(losses, p.shape[1])
    in_main = np.einsum("ik,ik->i", mass, topics == main[documents, None])
    return Sums(
        group_sums(topics.ravel(), *by_topic, theta.shape[1]),
        group_sums(slots[corpus.words[:, None], topics].ravel(), *by_topic, slots.max() + 1)[:, 1:],
        group_sums(documents, weights, losses, len(corpus)),
        group_sums(documents, in_main, losses, len(corpus)),
    )


class Simulator:
    """Rewrites text so that, given its topic, a word depends on nothing else."""

    def __init__(self, phi: Floats, rng: np.random.Generator) -> None:
        self.rng = rng
        topics, self.words = np.divmod(np.flatnonzero(phi.T > 0), len(phi))
        self.cumulative = np.concatenate([[0], np.cumsum(phi[self.words, topics], dtype=float)])
        self.edges = self.cumulative[np.searchsorted(topics, np.arange(phi.shape[1] + 1))]

    def rewrite(self, tagged: TaggedSample) -> Corpus:
        """Each token draws a topic from its p_ti, and then a word from that topic's φ."""
        corpus, topics, p, _ = tagged
        steps = np.stack(list(accumulate(p.T)))  # Several times faster than cumsum on such short rows.
        picks = (steps < self.rng.random(len(p)) * steps[-1]).sum(axis=0)
        drawn = topics[np.arange(len(p)), picks]
        points = self.rng.uniform(self.edges[drawn], self.edges[drawn + 1])
        order = np.argsort(points)  # Sorted points find their places without cache misses.
        words = np.empty_like(corpus.words)
        words[order] = self.words[np.searchsorted(self.cumulative[1:-1], points[order], "right")]
        return replace(corpus, words=words)


def upper_threshold(simulated: Floats, level: float) -> Floats:
    """What one more simulation would exceed with probability `level`: Student's prediction bound.

    A row holds one simulation's values, with NaN where a statistic was undefined.
    """
    count = np.count_nonzero(~np.isnan(simulated), axis=0)
    mean = ratio(np.nansum(simulated, axis=0), count)
    variance = ratio(np.nansum((simulated - mean) ** 2, axis=0), count - 1)
    return mean + stdtrit(count - 1, 1 - level) * np.sqrt(variance * (1 + ratio(1, count)))
