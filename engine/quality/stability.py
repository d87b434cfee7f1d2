"""How well the topics of models trained with different seeds match."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from engine.model import TopicModel
from engine.quality.matching import match_models
from engine.quality.means import Floats


def seed_distances(models: Sequence[TopicModel]) -> Floats:
    """The distance from topic t of model m to its match in each other model: models × topics × others."""
    count, topics = len(models), len(models[0].em.topic_counts)
    found = np.zeros((count, count, topics))
    for (m, model), (n, other) in combinations(enumerate(models), 2):
        first, second, distances = match_models(model, other)
        found[m, n, first] = found[n, m, second] = distances[first, second]
    return found[~np.eye(count, dtype=bool)].reshape(count, count - 1, topics).swapaxes(1, 2)
