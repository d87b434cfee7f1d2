"""Labels of one or two phrases, for topics, for groups of topics and for groups of documents."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.model.ranking import RELEVANCE, largest
from engine.text import Vocabulary
from engine.text.neighbours import NOT
from engine.text.phrases import LONGEST

Similarity = Callable[[list[str]], np.ndarray]

TOP_WORDS, CANDIDATES = 30, 10
# A lone word says less than a phrase.
WORD_WEIGHT = 0.5
# A second phrase follows a first one only if it scores this share of the first's score.
SECOND_SHARE = 0.5
# A candidate's score is multiplied by exp(SIMILARITY_WEIGHT · similarity).
SIMILARITY_WEIGHT = 5
# The two parts of a label have no words that start with the same letters: not `Israel, Israeli`.
STEM = 6
SMALLEST = 1e-9


@dataclass(frozen=True)
class _Candidate:
    text: str
    stems: frozenset[str]
    score: float


def choose_labels(
    vocabulary: Vocabulary,
    counts: np.ndarray,
    groups: Sequence[Sequence[int]] | None = None,
    taken: Iterable[str] = (),
    similarity: Similarity | None = None,
) -> list[str]:
    """A label for each group of columns of `counts`, unlike the others and those `taken`.

    `counts` is words × columns, and its columns make up the whole corpus: φ_wt·n_t for topics, or the word
    counts of groups of documents and of the rest. By default each column is a group; `[[3], [1, 4]]` labels
    topic 3, and topics 1 and 4 together. `similarity` gives each phrase's cosine to each column.
    """
    groups = [[column] for column in range(counts.shape[1])] if groups is None else groups
    scorer = _Scorer(vocabulary, counts.sum(1))
    candidates = [scorer.candidates(counts[:, list(group)].sum(1)) for group in groups]
    if similarity and any(candidates):
        candidates = _reranked(candidates, groups, counts.sum(0), similarity)
    taken = list(taken)
    labels, used = [""] * len(groups), {_parts(label) for label in taken}
    leading = {label.split(", ")[0].casefold() for label in taken}
    # Where two groups have the same best phrase, it goes to the one that scores it higher.
    for index in sorted(
        range(len(groups)), key=lambda index: -max((c.score for c in candidates[index]), default=0)
    ):
        numbered = f"topic {', '.join(map(str, groups[index]))}"
        choices = _choices(candidates[index], leading)
        labels[index] = next((label for label in choices if _parts(label) not in used), numbered)
        used.add(_parts(labels[index]))
        leading.add(labels[index].split(", ")[0].casefold())
    return labels


class _Scorer:
    """Scores a phrase c in a group g as Σ_w n_wg·p(g|w)^(1 − λ)·√(n_cg / n_wg), over its words.

    That is its words' relevance, as far as the phrase accounts for their tokens.
    """

    def __init__(self, vocabulary: Vocabulary, totals: np.ndarray) -> None:
        self._vocabulary, self._totals = vocabulary, np.maximum(totals, SMALLEST, dtype=np.float64)
        ids = {key: index for index, key in enumerate(vocabulary.keys)}
        rows = [[ids[term] for term in phrase.terms if term in ids] for phrase in vocabulary.phrases]
        self._words = np.array([row + [-1] * (LONGEST - len(row)) for row in rows], int).reshape(-1, LONGEST)
        rarest = np.where(self._words >= 0, self._totals[self._words], np.inf).min(1)
        self._counts = rarest * [phrase.share for phrase in vocabulary.phrases]

    def candidates(self, own: np.ndarray) -> list[_Candidate]:
        """The best words and phrases for a group with these word counts, best first."""
        if own.sum() < 1:
            return []
        relevance = own * (own / self._totals) ** (1 - RELEVANCE)
        top = largest(relevance, TOP_WORDS)
        top = top[own[top] >= min(0.5, own[top[0]])]
        found = [
            _Candidate(self._vocabulary.words[word], self._stems([word]), WORD_WEIGHT * relevance[word])
            for word in top[:CANDIDATES].tolist()
        ]
        phrases = np.flatnonzero(np.isin(self._words, top).any(1))
        words, present = self._words[phrases], self._words[phrases] >= 0
        covered = self._count_in_group(phrases, own)[:, None] / np.maximum(own[words], SMALLEST)
        scores = (present * relevance[words] * np.sqrt(covered)).sum(1)
        found += [
            _Candidate(
                self._vocabulary.phrases[phrases[at]].text,
                self._stems(words[at][present[at]]),
                scores[at],
            )
            for at in largest(scores, CANDIDATES)
        ]
        return sorted(found, key=lambda candidate: -candidate.score)[:CANDIDATES]

    def _stems(self, words: Iterable[int]) -> frozenset[str]:
        return frozenset(self._vocabulary.keys[word].removeprefix(NOT)[:STEM] for word in words)

    def _count_in_group(self, phrases: NDArray[np.intp], own: np.ndarray) -> np.ndarray:
        """n_cg, with each word as independent evidence for the group; at most any word's n_wg."""
        words, present = self._words[phrases], self._words[phrases] >= 0
        prior = _log_odds(own.sum() / self._totals.sum())
        evidence = (present * (_log_odds(own[words] / self._totals[words]) - prior)).sum(1)
        share = 1 / (1 + np.exp(-prior - evidence))
        return np.minimum(self._counts[phrases] * share, np.where(present, own[words], np.inf).min(1))


def _log_odds(p: np.ndarray) -> np.ndarray:
    p = np.clip(p, SMALLEST, 1 - SMALLEST)
    return np.log(p / (1 - p))


def _reranked(
    candidates: list[list[_Candidate]],
    groups: Sequence[Sequence[int]],
    sizes: np.ndarray,
    similarity: Similarity,
) -> list[list[_Candidate]]:
    """A group's similarity is the mean of its columns', by their sizes."""
    texts = list(dict.fromkeys(candidate.text for own in candidates for candidate in own))
    cosines = dict(zip(texts, np.asarray(similarity(texts)), strict=True))
    reranked = []
    for own, group in zip(candidates, map(list, groups), strict=True):
        means = [np.average(cosines[each.text][group], weights=sizes[group]) for each in own]
        scored = [
            replace(each, score=each.score * np.exp(SIMILARITY_WEIGHT * mean))
            for each, mean in zip(own, means, strict=True)
        ]
        reranked.append(sorted(scored, key=lambda candidate: -candidate.score))
    return reranked


def _choices(candidates: list[_Candidate], leading: set[str]) -> Iterator[str]:
    """Labels, best first. A phrase stands alone unless it has a close second or leads another label too."""
    for first in candidates:
        others = [other for other in candidates if not other.stems & first.stems]
        is_phrase, is_shared = " " in first.text or len(first.stems) > 1, first.text.casefold() in leading
        if not others or (is_phrase and not is_shared and others[0].score < SECOND_SHARE * first.score):
            yield first.text
        for other in others:
            yield f"{other.text}, {first.text}" if is_shared else f"{first.text}, {other.text}"


def _parts(label: str) -> frozenset[str]:
    """Labels that differ only in order or case are the same."""
    return frozenset(label.casefold().split(", "))
