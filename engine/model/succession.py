"""A retrained model takes over the topic indexes and labels of the one that it replaces."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.model.distances import SAME_TOPIC
from engine.model.matching import match_models
from engine.model.regrouping import Regrouping
from engine.model.topic_model import TopicModel


@dataclass(frozen=True)
class Succession:
    """The new `model`, with its topics at the indexes of their matches, and the labels that carry over."""

    model: TopicModel
    regrouping: Regrouping
    labels: dict[int, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, trained: TopicModel, earlier: TopicModel, labels: Mapping[int, str]) -> Self:
        """`labels` are those that users gave the earlier topics. The model needs at least as many topics."""
        old, new, distances = match_models(earlier, trained)
        order = np.append(new, np.setdiff1d(np.arange(len(trained.em.topic_counts)), new))
        regrouping = Regrouping([[topic] for topic in order.tolist()])
        model, same = trained.regrouped(regrouping), distances[old, new] < SAME_TOPIC
        model = _with_earlier_labels(model, earlier.automatic_labels(), old[same].tolist())
        gone = ", ".join(map(str, old[~same]))
        warning = (
            f"These topics of the replaced model have no close match, and now mean something else: {gone}."
        )
        kept = {topic: label for topic, label in labels.items() if same[topic]}
        return cls(model, regrouping, kept, [warning] if gone else [])


def _with_earlier_labels(model: TopicModel, earlier: list[str], topics: list[int]) -> TopicModel:
    """These topics keep their automatic labels, unless one has a word that the model lacks."""
    kept = {
        topic: earlier[topic]
        for topic in topics
        if all(model.vocabulary.indexes(phrase) for phrase in earlier[topic].split(", "))
    }
    everything = range(len(model.keywords))
    labelled = replace(model, labels=[kept.get(topic, "") for topic in everything])
    return labelled.relabelled([topic for topic in everything if topic not in kept])
