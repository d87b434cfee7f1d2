"""Labels of one or two phrases, for topics, for groups of topics and for groups of documents."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.model.phrase_scores import PhraseScores
from engine.text import Vocabulary
from engine.text.neighbour_rules import NOT

Similarity = Callable[[list[str]], np.ndarray]

CANDIDATES = 10
# A lone word says less than a phrase.
WORD_WEIGHT = 0.5
# A second phrase follows a first one only if it scores this share of the first's score.
SECOND_SHARE = 0.5
# A candidate's score is multiplied by exp(SIMILARITY_WEIGHT · similarity).
SIMILARITY_WEIGHT = 5
# The two parts of a label have no words that start with the same letters: not `Israel, Israeli`.
STEM = 5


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
    totals: np.ndarray | None = None,
) -> list[str]:
    """A label for each group of columns of `counts`, unlike the others and those `taken`.

    `counts` is words × columns, such as φ_wt·n_t. `totals` has each word's count in the whole corpus, which
    by default the columns make up. By default each column is a group; `[[3], [1, 4]]` labels topic 3, and
    topics 1 and 4 together. `similarity` gives each phrase's cosine to each column.
    """
    groups = [[column] for column in range(counts.shape[1])] if groups is None else groups
    scores = PhraseScores(vocabulary, counts.sum(1) if totals is None else totals)
    candidates = [_candidates(scores, counts[:, list(group)].sum(1), vocabulary.keys) for group in groups]
    if similarity and any(candidates):
        candidates = _reranked(candidates, groups, counts.sum(0), similarity)
    taken = list(taken)
    labels, used = [""] * len(groups), {_parts(label) for label in taken}
    leading = {label.split(", ")[0].casefold() for label in taken}
    # Where two groups have the same best phrase, it goes to the one that scores it higher.
    for index in sorted(
        range(len(groups)), key=lambda index: -max((c.score for c in candidates[index]), default=0)
    ):
        numbered = f"topic {'+'.join(map(str, groups[index]))}"
        choices = _choices(candidates[index], leading)
        labels[index] = next((label for label in choices if _parts(label) not in used), numbered)
        used.add(_parts(labels[index]))
        leading.add(labels[index].split(", ")[0].casefold())
    return labels


def _candidates(scores: PhraseScores, own: np.ndarray, keys: list[str]) -> list[_Candidate]:
    """The best words and phrases for a group with these word counts, best first."""
    words = [word._replace(score=WORD_WEIGHT * word.score) for word in scores.best_words(own, CANDIDATES)]
    best = sorted(words + scores.best_phrases(own, CANDIDATES), key=lambda each: -each.score)[:CANDIDATES]
    return [
        _Candidate(
            each.text, frozenset(keys[word].removeprefix(NOT)[:STEM] for word in each.words), each.score
        )
        for each in best
    ]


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
