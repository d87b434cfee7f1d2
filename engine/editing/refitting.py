"""Keeping the scale of fit right when topics become fewer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.editing.placement import read
from engine.editing.sameness import made_up_texts
from engine.editing.texts import Texts
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC, calibrate


def refitted(model: TopicModel, before: TopicModel, texts: Texts, removed: Sequence[int]) -> TopicModel:
    """The model with a threshold that the texts which fitted `before`, in topics not `removed`, still reach.

    Words tell less of broader topics, so every gain falls. An encoder's closeness stays as it is.
    """
    if model.encoder:
        return model
    texts = texts if len(texts) else made_up_texts(before)
    topics = read(before, texts, themes="none").topics
    fitting = np.flatnonzero(~np.isin(topics, [NO_TOPIC, *removed]))
    if not len(fitting):
        return model
    scale = calibrate(model.em, texts.corpus, fitting, model.vocabulary.options.min_df or 1)
    return replace(model, fit_scale=scale) if scale.threshold < model.fit_scale.threshold else model
