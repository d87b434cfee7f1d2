"""Which topic a model gives each of some texts, and which of them are on subjects that it lacks."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from engine.clustering.centres import Centres
from engine.corpus.arrays import Corpus
from engine.editing.novelty import ByMeaning, ByWords, new_themes
from engine.editing.texts import CLUSTERED_TEXTS, Texts
from engine.em.tagger import Tagger
from engine.means import Floats, Integers, members, ratio
from engine.model.fit_scale import LEAST_FIT
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC, judge_documents

# Two samples of one subject come out near 1, and under this about one time in a hundred.
LEAST_LIKENESS = 0.92
# Later text on the same subject has other names and terms, which lower its fit by words alone.
LEAST_FIT_BY_WORDS = 0.05


class Placement(NamedTuple):
    """What a model makes of some texts. Each theme is its texts, the most typical first."""

    largest: Integers  # each text's largest topic that is no background, or NO_TOPIC if it has no θ
    fit: Floats
    themes: list[Integers]
    least_fit: float = LEAST_FIT

    @property
    def topics(self) -> Integers:
        """The topic that the model gives each text: none if it does not fit, or is of a new theme."""
        topics = np.where(self.fit >= self.least_fit, self.largest, NO_TOPIC)
        for theme in self.themes:
            topics[theme] = NO_TOPIC
        return topics


def read(
    model: TopicModel, texts: Texts, themes: Literal["none", "for retraining", "for users"] = "for retraining"
) -> Placement:
    """The model must have the texts' vocabulary; words that it has no count for are unknown to it."""
    if not model.em.topic_counts.any():
        return Placement(np.full(len(texts), NO_TOPIC), np.zeros(len(texts)), [])
    known = known_to(model, texts.corpus)
    theta = Tagger(model.em).theta(known)
    fit, _, has_theta = judge_documents(model, known, theta)
    weights = theta * ~np.isin(np.arange(theta.shape[1]), model.em.background)
    reading = Placement(
        np.where(has_theta & weights.any(1), weights.argmax(1), NO_TOPIC),
        fit,
        [],
        LEAST_FIT if model.em.centres else LEAST_FIT_BY_WORDS,
    )
    if themes == "none":
        return reading
    margins = ByMeaning(model, texts) if model.em.centres else ByWords(model, texts, theta)
    limits = margins.FOR_USERS if themes == "for users" else margins.FOR_RETRAINING
    readable = np.flatnonzero(has_theta | (texts.corpus.lengths > 0))
    worst_first = readable[np.argsort(fit[readable], kind="stable")]
    reading = reading._replace(themes=new_themes(margins, texts, worst_first[:CLUSTERED_TEXTS], limits))
    if model.em.centres:
        fit[np.isin(reading.topics, _misled_topics(model.em.centres, texts, reading.topics))] = 0
    return reading


def known_to(model: TopicModel, corpus: Corpus) -> Corpus:
    """The corpus as the model would read it, to which a word that it has no count for is unknown."""
    if (is_known := (model.em.word_counts > 0)[corpus.words]).all():
        return corpus
    known = corpus.keep(is_known)
    unknown = corpus.lengths - known.lengths + (0 if known.unknown is None else known.unknown)
    return replace(known, unknown=unknown.astype(np.int32))


def _misled_topics(centres: Centres, texts: Texts, topics: Integers) -> Integers:
    """The topics whose texts, taken together, are about something else: strays, once its own have gone.

    The cosine between a topic and its texts is divided by what it would be for two samples of one subject.
    """
    size, given = max(topics.max(), centres.owners.max()) + 1, topics != NO_TOPIC
    own, new = members(centres.owners, size), members(topics[given], size)
    sums = own @ centres.sums, new @ centres.centred(texts.vectors[given])
    counts = own @ centres.sizes, new.sum(1)
    between = ratio((sums[0] * sums[1]).sum(1), counts[0] * counts[1])
    within = [ratio((s * s).sum(1) - n, n * (n - 1) * (n >= 2)) for s, n in zip(sums, counts, strict=True)]
    return np.flatnonzero(
        between < LEAST_LIKENESS * np.sqrt(np.clip(within[0], 0, 1) * np.clip(within[1], 0, 1))
    )
