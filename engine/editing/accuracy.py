"""How often a model gives a text the category that its user would, judged on examples that were hidden."""

from collections import Counter, defaultdict

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import betaincinv

from engine.model.examples import Examples

LISTED_CONFUSIONS = 20


class CategoryAccuracy(BaseModel):
    index: int = Field(examples=[3])
    examples: int = Field(examples=[20])
    value: float = Field(description="The share of them that were guessed right.", examples=[0.85])


class Confusion(BaseModel):
    """So many examples of `topic` were given `taken_for`."""

    topic: int = Field(examples=[3])
    taken_for: int = Field(examples=[11])
    examples: int = Field(examples=[2])


class Accuracy(BaseModel):
    """How often a text gets one of its categories, by cross-validation on the categories' examples."""

    value: float = Field(examples=[0.88])
    low: float = Field(description="The ends of a 95% interval.", examples=[0.86])
    high: float = Field(examples=[0.9])
    examples: int = Field(description="The texts that it was measured on.", examples=[1540])
    topics: list[CategoryAccuracy]
    confusions: list[Confusion] = Field(description=f"The {LISTED_CONFUSIONS} commonest.")


def accuracy_of(examples: Examples, sizes: np.ndarray) -> Accuracy | None:
    """None with no guess to judge. A guess is right if it is any of its text's categories.

    People tend to give each category as many examples, so each counts by its size: its number of documents.
    `low` and `high` are a 95% Jeffreys interval, for the number of examples that those weights are worth.
    """
    judged = [each for each in examples.items if each.guess is not None]
    if not judged:
        return None
    keys = [str(each.text) if each.text is not None else k for k, each in enumerate(judged)]
    answers = defaultdict(set)
    for key, each in zip(keys, judged, strict=True):
        answers[key].add(each.topic)
    topics = np.array([each.topic for each in judged])
    is_right = np.array([each.guess in answers[key] for key, each in zip(keys, judged, strict=True)])
    counts, labels = np.bincount(topics), np.array([len(answers[key]) for key in keys])
    weights = (sizes[topics] + 1) / counts[topics] / labels
    value, worth = float(np.average(is_right, weights=weights)), weights.sum() ** 2 / (weights**2).sum()
    low, high = betaincinv(value * worth + 0.5, (1 - value) * worth + 0.5, [0.025, 0.975])
    wrong = Counter(
        (each.topic, each.guess) for each, right in zip(judged, is_right, strict=True) if not right
    )
    return Accuracy(
        value=value,
        low=min(low, value),
        high=max(high, value),
        examples=len(answers),
        topics=[
            CategoryAccuracy(index=t, examples=counts[t], value=is_right[topics == t].mean())
            for t in np.unique(topics).tolist()
        ],
        confusions=[
            Confusion(topic=topic, taken_for=other or 0, examples=count)
            for (topic, other), count in wrong.most_common(LISTED_CONFUSIONS)
        ],
    )
