"""Finding the themes of a corpus that a model lacks.

Most texts of a new subject still fit some topic, if badly. What gives them away is that they are much
closer to each other than to anything that the model knows.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from engine.clustering.centres import Centres
from engine.clustering.clusters import distinct_rows, k_means
from engine.corpus.arrays import Corpus
from engine.editing.texts import Texts
from engine.means import Floats, Integers, members, unit
from engine.model.retirement import joined
from engine.model.topic_model import TopicModel

LEAST_TEXTS, GROWING_ROUNDS = 5, 3
# Of a sample of so many clauses, this share is remembered, in clusters of so many. The sample is as large as
# the one that a retraining looks through, or that would find news in the same corpus.
LOOSE_SAMPLE, LOOSE_SHARE, LOOSE_TEXTS = 20_000, 0.4, 10


class MarginLimits(NamedTuple):
    """A theme's margins average over `mean`, with `spare` left in their sum. Texts join it from `joining`."""

    mean: float
    spare: float
    joining: float


class ByMeaning:
    """A text's margin is its cosine to the rest of a group, less that to the model's nearest cluster."""

    # A theme that retraining misses can put a name on another subject, so it takes less sure ones too.
    FOR_USERS, FOR_RETRAINING = MarginLimits(0.095, 1.2, -0.02), MarginLimits(0.055, 0.7, -0.02)
    ALIKE = 0.5  # Two groups at this cosine are one theme.

    def __init__(self, model: TopicModel, texts: Texts) -> None:
        centres = model.em.centres
        assert centres
        self._points = centres.centred(texts.vectors)
        known = joined(centres, model.loose) if model.loose else centres
        self._known = (self._points * known.directions[known.nearest(texts.vectors)]).sum(1)

    def direction(self, group: Integers) -> Floats:
        return unit(self._points[group].sum(0))

    def within(self, group: Integers) -> Floats:
        own = self._points[group]
        return (own * unit(own.sum(0) - own)).sum(1) - self._known[group]

    def of_all(self, group: Integers) -> Floats:
        return self._points @ self.direction(group) - self._known


class ByWords:
    """A text's margin is its tf-idf cosine to the rest of a group, counting only the words that surprise.

    A word surprises as far as more texts have it than twice what their topics predict, and two more.
    """

    # A passing story has words of its own too. It is news to users, but retraining leaves it in its topic.
    FOR_USERS, FOR_RETRAINING = MarginLimits(0.009, 0.22, 0.008), MarginLimits(0.015, 0.5, 0.025)
    ALIKE = 0.3
    # A word counts in full from this many standard deviations, and one that is no surprise counts against.
    FULL_DEVIATIONS, NO_SURPRISE = 3, -0.05

    def __init__(self, model: TopicModel, texts: Texts, theta: Floats) -> None:
        predicted_tokens = model.em.phi @ (texts.corpus.lengths @ theta).astype(np.float32)
        found = np.bincount(texts.bags.indices, minlength=texts.words)
        predicted = found * predicted_tokens / np.maximum(texts.bags.sum(0), 1)
        # The root of a count has a standard deviation of ½.
        deviations = 2 * (np.sqrt(found) - np.sqrt(2 * predicted + 2))
        self._surprise = np.clip(deviations / self.FULL_DEVIATIONS, 0, 1) + self.NO_SURPRISE
        self._weights = texts.weights

    def direction(self, group: Integers) -> Floats:
        return unit(self._weights[group].sum(0))

    def within(self, group: Integers) -> Floats:
        own = self._weights[group]
        total = own.sum(0)
        products = own @ (total * self._surprise) - own.power(2) @ self._surprise
        return products / (np.linalg.norm(total) + 1e-9)

    def of_all(self, group: Integers) -> Floats:
        return self._weights @ (self.direction(group) * self._surprise)


Margins = ByMeaning | ByWords


def loose_clusters(model: TopicModel, corpus: Corpus) -> Centres | None:
    """Clusters of the training clauses that lie furthest from the topics. Their like is no news later.

    A model of whole documents has none, since there every text went into a topic.
    """
    (units, _), centres, random = corpus.units(), model.em.centres, np.random.default_rng(0)
    if units is corpus or not centres or not units.vectors:
        return None
    vectors = units.vectors.documents
    vectors = vectors[random.permutation(distinct_rows(vectors, random))[:LOOSE_SAMPLE]]
    cosines = (centres.centred(vectors) * centres.directions[centres.nearest(vectors)]).sum(1)
    points = centres.centred(vectors[np.argsort(cosines)[: int(LOOSE_SHARE * len(vectors))]])
    if not (count := len(points) // LOOSE_TEXTS):
        return None
    return centres.with_sums(unit(members(k_means(points, count, random, from_points=True), count) @ points))


def new_themes(margins: Margins, texts: Texts, candidates: Integers, limits: MarginLimits) -> list[Integers]:
    """The best groups, grown and joined until they have their whole subjects. Largest first."""
    groups = _best_groups(margins, texts, candidates, limits) if len(candidates) >= LEAST_TEXTS else []
    for _ in range(GROWING_ROUNDS):
        groups = _grown(margins, _joined(margins, groups), len(texts), limits)
        groups = [group for group in groups if _is_wide(group, texts)]
    return sorted(groups, key=len, reverse=True)


def _joined(margins: Margins, groups: list[Integers]) -> list[Integers]:
    """Groups that point the same way are parts of one theme."""
    if len(groups) < 2:
        return groups
    directions = np.array([margins.direction(group) for group in groups])
    distances = 1 - (directions @ directions.T)[np.triu_indices(len(groups), 1)]
    themes = fcluster(linkage(distances.clip(0), "average"), 1 - margins.ALIKE, "distance")
    return [np.concatenate([groups[k] for k in np.flatnonzero(themes == theme)]) for theme in set(themes)]


def _grown(margins: Margins, groups: list[Integers], count: int, limits: MarginLimits) -> list[Integers]:
    """Each of the `count` texts goes to the group that gives it the largest margin, if that is enough."""
    best, owners = np.full(count, -np.inf), np.full(count, -1)
    for number, group in enumerate(groups):
        found = margins.of_all(group)
        found[group] = margins.within(group)
        joining = found > np.maximum(best, limits.joining)
        best[joining], owners[joining] = found[joining], number
    order = np.argsort(-best, kind="stable")
    return [order[owners[order] == number] for number in range(len(groups))]


def _is_wide(group: Integers, texts: Texts) -> bool:
    """The passages of one long document are alike too, and make no theme."""
    return len(np.unique(texts.documents[group])) >= LEAST_TEXTS


def _best_groups(
    margins: Margins, texts: Texts, candidates: Integers, limits: MarginLimits
) -> list[Integers]:
    """Of the branches of the candidates' tree, those that have the most margin to spare between them."""

    def as_one(group: Integers) -> tuple[float, list[Integers]]:
        spare = float(margins.within(group).sum()) - len(group) * limits.mean - limits.spare
        return (spare, [group]) if spare > 0 and _is_wide(group, texts) else (0.0, [])

    clusters, merges = texts.tree(candidates)
    branches = [candidates[clusters == cluster] for cluster in range(len(merges) + 1)]
    best = [as_one(branch) for branch in branches]
    for kept, gone, _ in merges:
        branches[kept] = np.concatenate([branches[kept], branches[gone]])
        apart = best[kept][0] + best[gone][0], best[kept][1] + best[gone][1]
        best[kept] = max(apart, as_one(branches[kept]), key=lambda choice: choice[0])
    return best[0][1]
