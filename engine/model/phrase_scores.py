"""How well a vocabulary's phrases stand for a topic, or for any other part of the corpus."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.model.keywords import MIN_TOKENS, RELEVANCE, largest
from engine.text import Vocabulary
from engine.text.phrases import LONGEST

TOP_WORDS = 30
SMALLEST = 1e-9


class ScoredPhrase(NamedTuple):
    """A phrase or a lone word, with the ids of its words, and how often the part has it."""

    text: str
    words: list[int]
    occurrences: float
    score: float


class PhraseScores:
    """Scores a phrase c in a part g as Σ_w n_wg·p(g|w)^(1 − λ)·√(n_cg / n_wg), over its words.

    That is its words' relevance, as far as the phrase accounts for their tokens. `totals` is the whole
    corpus's count of each word, and `own` always the part's.
    """

    def __init__(self, vocabulary: Vocabulary, totals: np.ndarray) -> None:
        self._vocabulary, self._totals = vocabulary, np.maximum(totals, SMALLEST, dtype=np.float64)
        ids = {key: index for index, key in enumerate(vocabulary.keys)}
        rows = [[ids[term] for term in phrase.terms if term in ids] for phrase in vocabulary.phrases]
        self._words = np.array([row + [-1] * (LONGEST - len(row)) for row in rows], int).reshape(-1, LONGEST)
        rarest = np.where(self._words >= 0, self._totals[self._words], np.inf).min(1)
        self._counts = rarest * [phrase.share for phrase in vocabulary.phrases]

    def best_words(self, own: np.ndarray, count: int) -> list[ScoredPhrase]:
        """The most relevant words, best first, scored as phrases of one word."""
        relevance, spelled = self._relevance(own), self._vocabulary.words
        best = [word for word in largest(relevance, count).tolist() if own[word] > 0]
        weighty = [word for word in best if own[word] >= MIN_TOKENS] or best[:1]
        return [ScoredPhrase(spelled[word], [word], own[word], relevance[word]) for word in weighty]

    def best_phrases(self, own: np.ndarray, count: int) -> list[ScoredPhrase]:
        """The best of the phrases that have one of the most relevant words, best first."""
        if not len(self._words):
            return []
        relevance, is_top = self._relevance(own), np.zeros(len(own) + 1, bool)
        is_top[largest(relevance, TOP_WORDS)] = True
        phrases = np.flatnonzero(is_top[self._words].any(1))
        words, occurrences = self._words[phrases], self._occurrences(phrases, own)
        covered = occurrences[:, None] / np.maximum(own[words], SMALLEST)
        scores = ((words >= 0) * relevance[words] * np.sqrt(covered)).sum(1) * (occurrences >= 1)
        texts = self._vocabulary.phrases
        return [
            ScoredPhrase(
                texts[phrases[at]].text, words[at][words[at] >= 0].tolist(), occurrences[at], scores[at]
            )
            for at in largest(scores, count)
            if scores[at]
        ]

    def _relevance(self, own: np.ndarray) -> np.ndarray:
        return own * (own / self._totals) ** (1 - RELEVANCE)

    def _occurrences(self, phrases: NDArray[np.intp], own: np.ndarray) -> np.ndarray:
        """n_cg, with each word as independent evidence for the part; at most any word's n_wg."""
        words, present = self._words[phrases], self._words[phrases] >= 0
        prior = _log_odds(own.sum() / self._totals.sum())
        evidence = (present * (_log_odds(own[words] / self._totals[words]) - prior)).sum(1)
        share = 1 / (1 + np.exp(-prior - evidence))
        return np.minimum(self._counts[phrases] * share, np.where(present, own[words], np.inf).min(1))


def _log_odds(p: np.ndarray) -> np.ndarray:
    p = np.clip(p, SMALLEST, 1 - SMALLEST)
    return np.log(p / (1 - p))
