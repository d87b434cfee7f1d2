"""Finding the themes of a corpus that a model lacks.

Most texts of a new subject still fit some topic, if badly. What gives them away is that they are much
closer to each other than to anything that the model knows.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.editing.texts import CLUSTERED_TEXTS, Texts
from engine.em.infer import Tagger
from engine.means import Floats, Integers, unit
from engine.model.topic_model import TopicModel
from engine.tagging.fit import NO_TOPIC, judge_documents

LEAST_TEXTS = 5
# A theme's margins must average over LEAST_MARGIN, with THEME_COST to spare in their sum.
LEAST_MARGIN, THEME_COST = 0.06, 1.0
# A text belongs to a theme with this share of the theme's mean margin.
MEMBER_SHARE = 0.25
# A word counts for a theme once the topics account for less than this share of its tokens.
ACCOUNTED_SHARE = 0.6


class Reading(NamedTuple):
    """What a model makes of some texts. Each theme is its texts, the most typical first."""

    largest: Integers  # each text's largest topic that is no background, or NO_TOPIC if it has no θ
    fitting: np.ndarray
    themes: list[Integers]

    @property
    def topics(self) -> Integers:
        """The topic that the model gives each text: none if it does not fit, or is of a new theme."""
        topics = np.where(self.fitting, self.largest, NO_TOPIC)
        for theme in self.themes:
            topics[theme] = NO_TOPIC
        return topics


def read(model: TopicModel, texts: Texts, discover: bool = True) -> Reading:
    """The model must have the texts' vocabulary; words that it has no count for are unknown to it."""
    if not model.em.topic_counts.any():
        return Reading(np.full(len(texts), NO_TOPIC), np.zeros(len(texts), bool), [])
    known = texts.corpus.keep((model.em.word_counts > 0)[texts.corpus.words])
    unknown = texts.corpus.lengths - known.lengths + (0 if known.unknown is None else known.unknown)
    known = replace(known, unknown=unknown.astype(np.int32))
    theta = Tagger(model.em).theta(known)
    fit, topics, has_theta = judge_documents(model, known, theta)
    themes = []
    if discover and has_theta.size >= LEAST_TEXTS:
        margins = _ByMeaning(model, texts) if model.em.centres else _ByWords(model, texts, theta)
        readable = np.flatnonzero(has_theta | (texts.corpus.lengths > 0))
        themes = _themes(margins, texts, readable[np.argsort(fit[readable], kind="stable")[:CLUSTERED_TEXTS]])
    theta[:, list(model.em.background)] = 0
    return Reading(np.where(has_theta & theta.any(1), theta.argmax(1), NO_TOPIC), topics != NO_TOPIC, themes)


class _ByMeaning:
    """A text's margin is its cosine to the rest of a group, less that to the model's nearest cluster."""

    def __init__(self, model: TopicModel, texts: Texts) -> None:
        centres = model.em.centres
        assert centres
        self._points = centres.centred(texts.vectors)
        self._known = (self._points * centres.directions[centres.nearest(texts.vectors)]).sum(1)

    def within(self, group: Integers) -> Floats:
        own = self._points[group]
        return (own * unit(own.sum(0) - own)).sum(1) - self._known[group]

    def of_all(self, group: Integers) -> Floats:
        return self._points @ unit(self._points[group].sum(0)) - self._known


class _ByWords:
    """A text's margin is its tf-idf cosine to the rest of a group, with each word weighted by its surprise.

    The surprise is ACCOUNTED_SHARE less the share of the word's tokens that the texts' topics predict.
    """

    def __init__(self, model: TopicModel, texts: Texts, theta: Floats) -> None:
        predicted = model.em.phi @ (texts.corpus.lengths @ theta).astype(np.float32)
        self._surprise = ACCOUNTED_SHARE - np.minimum(predicted / np.maximum(texts.bags.sum(0), 1), 1)
        self._weights = texts.weights

    def within(self, group: Integers) -> Floats:
        own = self._weights[group]
        total = own.sum(0)
        return (own @ (total * self._surprise) - own.power(2) @ self._surprise) / (
            np.linalg.norm(total) + 1e-9
        )

    def of_all(self, group: Integers) -> Floats:
        return self._weights @ (unit(self._weights[group].sum(0)) * self._surprise)


def _themes(margins: _ByMeaning | _ByWords, texts: Texts, candidates: Integers) -> list[Integers]:
    """Each text goes to the group that gives it the largest margin, if that is enough. Largest first."""
    if len(candidates) < LEAST_TEXTS:
        return []
    best, owners = np.zeros(len(texts)), np.full(len(texts), -1)
    groups = _best_groups(margins, texts, candidates)
    for number, group in enumerate(groups):
        found = margins.of_all(group)
        found[group] = margins.within(group)
        joining = found > np.maximum(best, MEMBER_SHARE * found[group].mean())
        best[joining], owners[joining] = found[joining], number
    order = np.argsort(-best, kind="stable")
    themes = [order[owners[order] == number] for number in range(len(groups))]
    return sorted((theme for theme in themes if _is_wide(theme, texts)), key=len, reverse=True)


def _is_wide(group: Integers, texts: Texts) -> bool:
    """The passages of one long document are alike too, and make no theme."""
    return len(np.unique(texts.documents[group])) >= LEAST_TEXTS


def _best_groups(margins: _ByMeaning | _ByWords, texts: Texts, candidates: Integers) -> list[Integers]:
    """Of the branches of the candidates' tree, those that have the most margin to spare between them."""

    def as_one(group: Integers) -> tuple[float, list[Integers]]:
        spare = float((margins.within(group) - LEAST_MARGIN).sum()) - THEME_COST
        return (spare, [group]) if spare > 0 and _is_wide(group, texts) else (0.0, [])

    clusters, merges = texts.tree(candidates)
    branches = [candidates[clusters == cluster] for cluster in range(len(merges) + 1)]
    best = [as_one(branch) for branch in branches]
    for kept, gone in merges:
        branches[kept] = np.concatenate([branches[kept], branches[gone]])
        apart = best[kept][0] + best[gone][0], best[kept][1] + best[gone][1]
        best[kept] = max(apart, as_one(branches[kept]), key=lambda choice: choice[0])
    return best[0][1]
