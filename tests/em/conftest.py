"""Corpora with planted topics, and training without the service."""

import numpy as np
import pytest

from engine.corpus.arrays import Corpus
from engine.em.fit import fit
from engine.em.guidance import Guidance
from engine.em.options import FitOptions


@pytest.fixture(scope="session")
def train():
    """The last state of a run."""

    def run(corpus, topics, *regularizers, **options):
        guidance = Guidance(regularizers)
        *_, last = fit(corpus, int(corpus.words.max()) + 1, FitOptions(topics, **options), guidance=guidance)
        return last

    return run


@pytest.fixture(scope="session")
def planted():
    """Five topics of 40 words each, with Zipf weights. A text has 80 tokens of one, then 20 of another."""
    random, zipf = np.random.default_rng(0), 1 / np.arange(1, 41)
    topics = np.repeat(random.integers(5, size=(400, 2)), [80, 20], axis=1)
    return Corpus.of(list(40 * topics + random.choice(40, topics.shape, p=zipf / zipf.sum())))
