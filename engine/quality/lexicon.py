"""Measures of Φ alone: top words, sparsity, lexical kernels and degeneracy."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from engine.em.em_model import topics_of_words
from engine.means import FLOOR, Floats, Integers, group_sums, ratio
from engine.model.keywords import Ranking


@dataclass(frozen=True)
class Lexicon:
    """φ_wt = p(w|t) and n_t, with what Bayes' rule derives from them."""

    phi: NDArray[np.float32]
    topic_counts: NDArray[np.float32]
    keywords: NDArray[np.int32] | None = None
    _top: dict[int, list[Integers]] = field(default_factory=dict, init=False)

    @cached_property
    def p_t(self) -> Floats:
        return self.topic_counts / self.topic_counts.sum()

    @cached_property
    def p_w(self) -> Floats:
        return self.ranking.word_shares

    @cached_property
    def p_tw(self) -> Floats:
        """p(t|w), laid out as Φ is."""
        return topics_of_words(self.phi, self.topic_counts)[0]

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.phi, self.topic_counts, self.keywords)

    def top_words(self, count: int) -> list[Integers]:
        """Each topic's most probable words, best first; fewer where fewer have any real weight."""
        if count not in self._top:
            self._top[count] = [self.ranking.top(t, count, relevance=1) for t in range(len(self.p_t))]
        return self._top[count]

    def shown_words(self, count: int) -> list[Integers]:
        """The words that the list of topics shows."""
        return [self.ranking.top(topic, count) for topic in range(len(self.p_t))]

    def top_only(self, count: int) -> NDArray[np.float32]:
        """Φ with zeros for all but each topic's top words."""
        phi = np.zeros(self.phi.shape, np.float32)
        for topic, words in enumerate(self.top_words(count)):
            phi[words, topic] = self.phi[words, topic]
        return phi


def diversity(top: list[Integers]) -> float:
    """The share of distinct words among all topics' top words."""
    words = np.concatenate(top)
    return float(ratio(len(np.unique(words)), len(words)))


def zero_share(distributions: Floats, axis: int) -> Floats:
    """The share of zeros in each distribution."""
    return np.mean(distributions == 0, axis)


def essential_share(distributions: Floats, axis: int) -> Floats:
    """The share of entries above uniform: WR_t for the columns of Φ, DR_d for the rows of Θ."""
    return np.mean(distributions > 1 / distributions.shape[axis], axis)


KERNELS: dict[str, Callable[[Lexicon, int, float], NDArray[np.bool_]]] = {
    "top": lambda lexicon, count, _: lexicon.top_only(count) > 0,
    "above_corpus": lambda lexicon, *_: lexicon.phi > lexicon.p_w[:, None],
    "above_uniform": lambda lexicon, *_: lexicon.phi > 1 / len(lexicon.phi),
    "specific": lambda lexicon, _, threshold: lexicon.p_tw > threshold,
}


def kernel_measures(lexicon: Lexicon, kernel: NDArray[np.bool_]) -> dict[str, Floats]:
    """Each kernel's size, purity Σ φ_wt, contrast mean p(t|w) and logLift mean ln(φ_wt / p(w))."""
    count = kernel.shape[1]
    words, topics = np.divmod(np.flatnonzero(kernel), count)
    phi, ones = lexicon.phi[words, topics], np.ones(len(words))
    purity, size = group_sums(topics, ones, phi, count)
    lift = np.log(phi / np.maximum(lexicon.p_w[words], FLOOR))
    return {
        "kernel_size": size,
        "kernel_purity": purity,
        "kernel_contrast": ratio(*group_sums(topics, ones, lexicon.p_tw[words, topics], count)),
        "kernel_log_lift": ratio(*group_sums(topics, ones, lift, count)),
    }


def topicality(lexicon: Lexicon) -> Floats:
    """H(w) = −Σ_t p(t) ln p(t|w). Its least value, the entropy of p(t), marks a word of no topic."""
    floored = np.maximum(lexicon.p_tw, FLOOR)
    return -np.einsum("wt,t->w", np.log(floored, out=floored), lexicon.p_t)


def frequency_perplexity(lexicon: Lexicon) -> float:
    """exp(−Σ_w p(w) ln p(w)): the perplexity of word frequencies alone, with no topics."""
    return float(np.exp(entr(lexicon.p_w.astype(float)).sum()))
