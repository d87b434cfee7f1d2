"""The words that stand for each topic: the most relevant ones, and of those the ones that go together."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.corpus.arrays import Corpus, passages
from engine.em.em_model import EmModel
from engine.means import npmi

RELEVANCE = 0.6
LABEL_WORDS = 3

# Below any of these a weight is smoothing or rounding, and the word is not listed in the topic.
MIN_TOKENS = 0.5
MIN_SHARE_OF_SMALL_TOPIC = 0.01
MIN_LIFT = 0.05


class Ranking:
    """Orders a topic's words by relevance, λ·ln φ_wt + (1 − λ)·ln(φ_wt / p(w)); λ = 1 is p(w|t)."""

    def __init__(
        self,
        phi: NDArray[np.float32],
        topic_counts: NDArray[np.float32],
        keywords: NDArray[np.int32] | None = None,
    ) -> None:
        self.phi = phi
        self._keywords = np.empty((len(topic_counts), 0), np.int32) if keywords is None else keywords
        self.shares = topic_counts / topic_counts.sum()
        self.word_shares = np.einsum("wt,t->w", phi, self.shares)
        floor = MIN_TOKENS / np.maximum(topic_counts, MIN_TOKENS / MIN_SHARE_OF_SMALL_TOPIC)
        words, topics = np.divmod(np.flatnonzero(phi >= floor), len(floor))
        lifted = phi[words, topics] >= MIN_LIFT * self.word_shares[words]
        kept = np.flatnonzero(lifted & (topic_counts[topics] > 0))
        kept = kept[np.argsort(topics[kept].astype(np.uint16), kind="stable")]
        self._words = np.split(words[kept], np.searchsorted(topics[kept], np.arange(1, len(floor))))

    def top(self, topic: int, count: int, relevance: float | None = None) -> NDArray[np.intp]:
        """The ids of the topic's best words; fewer than `count` where the rest have no real weight.

        With no `relevance` they are its keywords and then its most relevant words, listed by p(w|t).
        """
        if relevance is None:
            words = self._keywords_first(topic, count)
            return words[largest(self.phi[words, topic], count)]
        words = self._words[topic]
        scores = self.phi[words, topic] * self.word_shares[words] ** (relevance - 1)
        return words[largest(scores, count)]

    def label(self, topic: int, words: list[str]) -> str:
        """A name made of the topic's first keywords."""
        return ", ".join(words[word] for word in self._keywords_first(topic, LABEL_WORDS)) or f"topic {topic}"

    def _keywords_first(self, topic: int, count: int) -> NDArray[np.intp]:
        chosen = [*self._keywords[topic], *self.top(topic, count, RELEVANCE)]
        return np.array([word for word in dict.fromkeys(chosen) if word >= 0][:count], np.intp)


def largest(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """The indexes of the `count` largest scores, best first and the earlier of equals first."""
    cut = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    chosen = np.flatnonzero(scores >= cut)
    return chosen[np.argsort(-scores[chosen], kind="stable")[:count]]


KEYWORDS = 10
CANDIDATES = 20
KEYWORD_PASSAGE = 20
SAMPLE_PASSAGES = 50_000


def choose_keywords(model: EmModel, corpus: Corpus) -> NDArray[np.int32]:
    """T × KEYWORDS word ids, most relevant first; −1 fills the row of a topic with fewer words."""
    ranking, topics = Ranking(model.phi, model.topic_counts), len(model.topic_counts)
    candidates = [ranking.top(topic, CANDIDATES, RELEVANCE) for topic in range(topics)]
    words = np.unique(np.concatenate(candidates))
    holds = incidence(corpus, words, len(model.phi))
    holders = holds.sum(0)
    keywords = np.full((topics, KEYWORDS), -1, np.int32)
    for row, own in zip(keywords, candidates, strict=True):
        # The words of a single text go together perfectly, and say nothing of the others.
        own = own[is_shared] if (is_shared := holders[np.searchsorted(words, own)] > 1).any() else own
        holding = holds[:, np.searchsorted(words, own)]
        # Only the passages with one of its words, so that a topic costs no more than they do.
        _, rows = np.unique(holding.indices, return_inverse=True)
        dense = sparse.csc_array(
            (holding.data, rows, holding.indptr), (rows.max(initial=0) + 1, len(own))
        ).toarray()
        kept = own[most_associated(dense.T @ dense / holds.shape[0])]
        row[: len(kept)] = kept
    return keywords


def incidence(corpus: Corpus, words: np.ndarray, vocabulary: int) -> sparse.csc_array:
    """Which of the words each of a sample of short passages holds."""
    cut = passages(corpus, KEYWORD_PASSAGE)
    sample = cut.select(np.arange(0, len(cut), -(-len(cut) // SAMPLE_PASSAGES)))
    tokens = np.ones(len(sample.words), bool), sample.words, sample.offsets
    holds = sparse.csr_array(tokens, (len(sample), vocabulary))[:, words]
    holds.sum_duplicates()
    return holds.astype(np.float32).tocsc()


def most_associated(together: np.ndarray) -> np.ndarray:
    """Marks the words that stay when the one with the least NPMI to the rest goes, again and again."""
    alone = together.diagonal() + 1e-6
    associations = npmi(together.astype(float), np.outer(alone, alone))
    np.fill_diagonal(associations, 0)
    kept = np.ones(len(together), bool)
    for _ in range(len(together) - KEYWORDS):
        kept[np.where(kept, associations @ kept, np.inf).argmin()] = False
    return kept
