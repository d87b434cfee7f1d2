"""Whether two models' topics are one subject: they are if the models give them mostly the same texts."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from engine.corpus.arrays import Corpus
from engine.editing.placement import read
from engine.editing.texts import Texts
from engine.encoder.encoder import Encoder
from engine.means import Floats, Integers, ratio
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC
from engine.text import Vocabulary

SAME_SHARE = 0.5
MADE_UP_TEXTS, MADE_UP_TOKENS = 30, 30


class Overlap(NamedTuple):
    """`texts[t, s]` have topic t in one model and s in the other. The last row and column are no topic."""

    texts: Floats

    @classmethod
    def of(cls, topics: Integers, others: Integers, shape: tuple[int, int]) -> "Overlap":
        """From each text's topic in two models with these numbers of indexes."""
        texts = np.zeros((shape[0] + 1, shape[1] + 1))
        np.add.at(texts, (topics, others), 1)
        return cls(texts)

    @property
    def shared(self) -> Floats:
        """For each pair of topics, the texts that both have, as a share of the larger one's."""
        larger = np.maximum(self.texts.sum(1)[:, None], self.texts.sum(0))
        return np.nan_to_num(ratio(self.texts, larger))[:NO_TOPIC, :NO_TOPIC]

    @property
    def same(self) -> dict[int, int]:
        """The other model's topic for each topic that has one. A topic has at most one."""
        return {int(topic): int(other) for topic, other in np.argwhere(self.shared > SAME_SHARE)}


def as_read_with(model: TopicModel, vocabulary: Vocabulary, encoder: Encoder | None) -> TopicModel:
    """The model for text that was read with this vocabulary and encoder; its own is no use otherwise."""
    model = model.over(vocabulary)
    is_same = model.encoder and encoder and model.encoder.id.digest == encoder.id.digest
    return model if is_same else model.by_words_alone()


def overlap(model: TopicModel, reader: TopicModel, texts: Texts, is_new_text: bool = True) -> Overlap:
    """On texts that `reader` was trained on. If they are new to `model`, it may lack their themes."""
    topics = read(
        as_read_with(model, reader.vocabulary, reader.encoder),
        texts,
        themes="for retraining" if is_new_text else "none",
    ).topics
    others = read(reader, texts, themes="none").topics
    return Overlap.of(topics, others, (len(model.keywords), len(reader.keywords)))


def made_up_texts(model: TopicModel) -> Texts:
    """Texts drawn from each topic's words, for a model that has no corpus."""
    random, phi = np.random.default_rng(0), model.em.phi
    drawn = [
        random.choice(
            len(phi), (MADE_UP_TEXTS, MADE_UP_TOKENS), p=(own := phi[:, t].astype(float)) / own.sum()
        )
        for t in np.flatnonzero(model.em.topic_counts)
    ]
    return Texts.of(Corpus.of(list(np.concatenate(drawn))), len(phi))


def pair_up(shared: Floats, distances: Floats) -> tuple[Integers, Integers]:
    """One-to-one pairs: the same topics, then those with the most shared text, then the nearest in words."""
    return linear_sum_assignment(
        len(shared) * (shared > SAME_SHARE) + shared - distances / 100, maximize=True
    )


def stability(models: Sequence[TopicModel], texts: Texts) -> Floats:
    """Models × topics: the share of the other models that have the same topic. All have read these texts."""
    size = len(models[0].keywords)
    topics = [read(model, texts, themes="none").topics for model in models]
    returns = np.zeros((len(models), size))
    for m, n in combinations(range(len(models)), 2):
        same = Overlap.of(topics[m], topics[n], (size, size)).same
        returns[m, list(same)] += 1
        returns[n, list(same.values())] += 1
    return ratio(returns, len(models) - 1)
