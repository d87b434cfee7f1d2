"""A retrained model takes over the topic indexes and labels of the one that it replaces."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.model import TopicModel
from engine.options import TrainingOptions
from engine.quality.matching import match_topics
from engine.serving.ranking import Ranking

# Further apart than this (Hellinger), two topics share too few words to go by one name.
SAME_TOPIC = 0.75


@dataclass(frozen=True)
class Succession:
    """Topic k is the one that was trained as `order[k]`. `unmatched` indexes mean something new."""

    order: list[int]
    labels: dict[int, str]
    unmatched: list[int]

    @classmethod
    def of(cls, model: TopicModel, earlier: TopicModel, labels: Mapping[int, str]) -> Self:
        """`labels` are those that users gave the earlier topics. The model needs at least as many topics."""
        words, ranking = (
            earlier.vocabulary.words,
            Ranking(earlier.em.phi, earlier.em.topic_counts, earlier.keywords),
        )
        old, new, distances = match_topics(earlier.em.phi, words, model.em.phi, model.vocabulary.words)
        order = np.append(new, np.setdiff1d(np.arange(len(model.em.topic_counts)), new))
        same = distances[old, new] <= SAME_TOPIC
        inherited = {topic: labels.get(topic) or ranking.label(topic, words) for topic in old[same].tolist()}
        return cls(order.tolist(), inherited, old[~same].tolist())

    @property
    def warnings(self) -> list[str]:
        listed = ", ".join(map(str, self.unmatched))
        warning = (
            f"These topics of the replaced model have no close match, and now mean something else: {listed}."
        )
        return [warning] if listed else []

    def model(self, trained: TopicModel) -> TopicModel:
        """The model with its topics in their new places."""
        phi, counts = trained.em.phi.take(self.order, axis=1), trained.em.topic_counts[self.order]
        em = replace(trained.em, phi=phi, topic_counts=counts)
        return replace(trained, em=em, keywords=trained.keywords[self.order])

    def options(self, trained: TrainingOptions) -> TrainingOptions:
        """The resolved options, with the topics that regularizers name in their new places."""
        moved = [
            each.model_copy(update={"topics": each.topics and [*map(self.order.index, each.topics)]})
            for each in trained.regularizers
        ]
        return trained.model_copy(update={"regularizers": moved})
