"""Choosing each topic's keywords: of its most relevant words, those that the corpus uses together."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.corpus import Corpus
from engine.em.holdout import passages
from engine.em.model import EmModel
from engine.means import npmi
from engine.model.ranking import RELEVANCE, Ranking

KEYWORDS = 10
CANDIDATES = 20
PASSAGE = 20
SAMPLE_PASSAGES = 50_000


def choose_keywords(model: EmModel, corpus: Corpus) -> NDArray[np.int32]:
    """T × KEYWORDS word ids, most relevant first; −1 fills the row of a topic with fewer words."""
    ranking, topics = Ranking(model.phi, model.topic_counts), len(model.topic_counts)
    candidates = [ranking.top(topic, CANDIDATES, RELEVANCE) for topic in range(topics)]
    words = np.unique(np.concatenate(candidates))
    holds = incidence(corpus, words, len(model.phi))
    together = holds.T @ holds / holds.shape[0]
    keywords = np.full((topics, KEYWORDS), -1, np.int32)
    for row, own in zip(keywords, candidates, strict=True):
        columns = np.searchsorted(words, own)
        kept = own[most_associated(together[columns].toarray()[:, columns])]
        row[: len(kept)] = kept
    return keywords


def incidence(corpus: Corpus, words: np.ndarray, vocabulary: int) -> sparse.csr_array:
    """Which of the words each of a sample of short passages holds."""
    cut = passages(corpus, PASSAGE)
    sample = cut.select(np.arange(0, len(cut), -(-len(cut) // SAMPLE_PASSAGES)))
    tokens = np.ones(len(sample.words), bool), sample.words, sample.offsets
    holds = sparse.csr_array(tokens, (len(sample), vocabulary))[:, words]
    holds.sum_duplicates()
    return holds.astype(np.float32)


def most_associated(together: np.ndarray) -> np.ndarray:
    """Marks the words that stay when the one with the least NPMI to the rest goes, again and again."""
    alone = together.diagonal() + 1e-6
    associations = npmi(together.astype(float), np.outer(alone, alone))
    np.fill_diagonal(associations, 0)
    kept = np.ones(len(together), bool)
    for _ in range(len(together) - KEYWORDS):
        kept[np.where(kept, associations @ kept, np.inf).argmin()] = False
    return kept
