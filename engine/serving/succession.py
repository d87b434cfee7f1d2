"""A retrained model takes over the topic indexes and labels of the one that it replaces."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.model import TopicModel
from engine.options import TrainingOptions
from engine.quality.matching import match_models
from engine.serving.ranking import LABEL_WORDS

# Further apart than this (Hellinger), two topics share too few words to go by one name.
SAME_TOPIC = 0.75


@dataclass(frozen=True)
class Succession:
    """Topic k is the one that was trained as `order[k]`. `unmatched` indexes mean something new.

    `labels` are those that users gave, and `names` the words of each matched topic's automatic label.
    """

    order: list[int]
    labels: dict[int, str] = field(default_factory=dict)
    names: dict[int, list[str]] = field(default_factory=dict)
    unmatched: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, model: TopicModel, earlier: TopicModel, labels: Mapping[int, str]) -> Self:
        """`labels` are those that users gave the earlier topics. The model needs at least as many topics."""
        old, new, distances = match_models(earlier, model)
        order = np.append(new, np.setdiff1d(np.arange(len(model.em.topic_counts)), new))
        same, words = distances[old, new] <= SAME_TOPIC, earlier.vocabulary.words
        names = {
            t: [words[w] for w in earlier.keywords[t, :LABEL_WORDS] if w >= 0] for t in old[same].tolist()
        }
        return cls(order.tolist(), {t: labels[t] for t in names if t in labels}, names, old[~same].tolist())

    @property
    def warnings(self) -> list[str]:
        listed = ", ".join(map(str, self.unmatched))
        warning = (
            f"These topics of the replaced model have no close match, and now mean something else: {listed}."
        )
        return [warning] if listed else []

    def model(self, trained: TopicModel) -> TopicModel:
        """The model with its topics in their new places. Keywords that named a topic before still do."""
        phi, counts = trained.em.phi.take(self.order, axis=1), trained.em.topic_counts[self.order]
        keywords = trained.keywords[self.order]
        for topic, name in self.names.items():
            ranks = {trained.vocabulary.index(word): rank for rank, word in enumerate(name)}
            keywords[topic] = sorted(keywords[topic], key=lambda word: ranks.get(word, LABEL_WORDS))
        background = tuple(map(self.order.index, trained.em.background))
        em = replace(trained.em, phi=phi, topic_counts=counts, background=background)
        return replace(trained, em=em, keywords=keywords)

    def options(self, trained: TrainingOptions) -> TrainingOptions:
        """The resolved options, with the topics that regularizers name in their new places."""
        moved = [
            each.model_copy(update={"topics": each.topics and [*map(self.order.index, each.topics)]})
            for each in trained.regularizers
        ]
        return trained.model_copy(update={"regularizers": moved})
