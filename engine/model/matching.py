"""Pairs the topics of two models, whose vocabularies may differ."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from engine.means import Floats, Integers
from engine.model.distances import hellinger
from engine.model.topic_model import TopicModel


class Matching(NamedTuple):
    """Topic `first[k]` of one model goes with `second[k]` of the other; `first` is ascending."""

    first: Integers
    second: Integers
    distances: Floats
    """Hellinger distances between all topics of the two models, T₁ × T₂."""


def match_topics(phi: Floats, words: Sequence[str], other: Floats, other_words: Sequence[str]) -> Matching:
    """The min(T₁, T₂) one-to-one pairs with the most overlap, Σ_w √(φ_wt φ_ws), in total."""
    index = {word: row for row, word in enumerate(other_words)}
    rows = np.array([index.get(word, -1) for word in words], np.int64)
    distances = hellinger(phi[rows >= 0], other[rows[rows >= 0]])
    first, second = linear_sum_assignment(distances**2)
    return Matching(first, second, distances)


def match_models(model: TopicModel, other: TopicModel) -> Matching:
    """The same for two whole models. Retired topics are in no pair, and infinitely far from all others."""
    own, others = model.live, other.live
    phi, other_phi = model.em.phi[:, own], other.em.phi[:, others]
    first, second, found = match_topics(phi, model.vocabulary.keys, other_phi, other.vocabulary.keys)
    distances = np.full((len(model.keywords), len(other.keywords)), np.inf)
    distances[np.ix_(own, others)] = found
    return Matching(np.take(own, first), np.take(others, second), distances)


def seed_distances(models: Sequence[TopicModel]) -> Floats:
    """The distance from topic t of model m to its match in each other model: models × topics × others."""
    count, topics = len(models), len(models[0].em.topic_counts)
    found = np.zeros((count, count, topics))
    for (m, model), (n, other) in combinations(enumerate(models), 2):
        first, second, distances = match_models(model, other)
        found[m, n, first] = found[n, m, second] = distances[first, second]
    return found[~np.eye(count, dtype=bool)].reshape(count, count - 1, topics).swapaxes(1, 2)
