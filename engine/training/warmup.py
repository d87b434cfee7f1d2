"""A small training run on made-up English. It loads the tables and programs that a real model will need."""

from itertools import product

import numpy as np

from engine.em.em_model import EmModel
from engine.em.start import first_counts
from engine.model.topic_model import TopicModel
from engine.training.options import TrainingOptions
from engine.training.run import Training, prepare

DOCUMENTS, TOKENS_A_DOCUMENT = 200, 120


def made_up_training() -> Training:
    words = ["".join(letters) for letters in product("bcdfghklmn", repeat=3)] + ["the", "of", "and"] * 100
    rows = np.random.default_rng(0).choice(words, (DOCUMENTS, TOKENS_A_DOCUMENT))
    return prepare(map(" ".join, rows), TrainingOptions.model_validate({"topics": 20, "encoder": "none"}), {})


def made_up_model() -> TopicModel:
    """That run's model as it starts, for a process that only tags."""
    run = made_up_training()
    counts = first_counts(run.trained_sample, len(run.vocabulary), run.fit_options, run.guidance)
    em = EmModel(counts / counts.sum(0), counts.sum(0), run.fit_options.context)
    return TopicModel(run.vocabulary, em, np.full((counts.shape[1], 1), -1))
