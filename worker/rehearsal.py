"""A small training run on made-up words, which loads the tables and programs that a real one will need."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from engine.em.infer import Tagger
from engine.options import TrainingOptions
from engine.quality.report import standard_report
from engine.serving.chunks import Chunker
from engine.training import prepare

DOCUMENTS, TOKENS_A_DOCUMENT = 200, 120


def steps() -> Iterator[object]:
    """Rehearse, a step at a time, so that the caller can stop when a job comes."""
    words = ["".join(letters) for letters in product("bcdfghklmn", repeat=3)] + ["the", "of", "and"] * 100
    rows = np.random.default_rng(0).choice(words, (DOCUMENTS, TOKENS_A_DOCUMENT))
    yield (training := prepare(map(" ".join, rows), TrainingOptions.model_validate({}), {}))
    for state in training.passes():
        yield state
    model = training.model(state)
    yield from Chunker(model.em).chunks([training.corpus])
    yield standard_report(training, state, model, Tagger(model.em))
