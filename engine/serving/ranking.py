"""The words that stand for each topic."""

import numpy as np
from numpy.typing import NDArray

DEFAULT_RELEVANCE = 1.0
LABEL_WORDS = 3
LABEL_RELEVANCE = 0.6

# Below any of these a weight is smoothing or rounding, and the word is not listed in the topic.
MIN_TOKENS = 0.5
MIN_SHARE_OF_SMALL_TOPIC = 0.01
MIN_LIFT = 0.05


class Ranking:
    """Orders a topic's words by relevance, λ·ln φ_wt + (1 − λ)·ln(φ_wt / p(w)); λ = 1 is p(w|t)."""

    def __init__(self, phi: NDArray[np.float32], topic_counts: NDArray[np.float32]) -> None:
        self.phi = phi
        self.shares = topic_counts / topic_counts.sum()
        self.word_shares = np.einsum("wt,t->w", phi, self.shares)
        floor = MIN_TOKENS / np.maximum(topic_counts, MIN_TOKENS / MIN_SHARE_OF_SMALL_TOPIC)
        words, topics = np.divmod(np.flatnonzero(phi >= floor), len(floor))
        lifted = phi[words, topics] >= MIN_LIFT * self.word_shares[words]
        kept = np.flatnonzero(lifted & (topic_counts[topics] > 0))
        kept = kept[np.argsort(topics[kept].astype(np.uint16), kind="stable")]
        self._words = np.split(words[kept], np.searchsorted(topics[kept], np.arange(1, len(floor))))

    def top(self, topic: int, count: int, relevance: float = DEFAULT_RELEVANCE) -> NDArray[np.intp]:
        """The ids of the topic's best words; fewer than `count` where the rest have no real weight."""
        words = self._words[topic]
        scores = self.phi[words, topic] * self.word_shares[words] ** (relevance - 1)
        return words[largest(scores, count)]

    def label(self, topic: int, words: list[str]) -> str:
        """A name made of the topic's most telling words."""
        best = self.top(topic, LABEL_WORDS, LABEL_RELEVANCE)
        return ", ".join(words[word] for word in best) or f"topic {topic}"


def largest(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """The indexes of the `count` largest scores, best first and the earlier of equals first."""
    cut = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    chosen = np.flatnonzero(scores >= cut)
    return chosen[np.argsort(-scores[chosen], kind="stable")[:count]]
