"""contopic behind the peers' face, with the options that a request resolves to."""

import time
from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.training.peers import Fitted
from benchmarks.training.protocol import documents_of
from engine.corpus.arrays import Corpus
from engine.em.tagger import Tagger
from engine.training.options import TrainingOptions
from engine.training.run import Training, prepare

EVERY_WORD = {"min_df": 1, "max_df_share": 1.0, "max_words": 1_000_000}


def prepared(corpus: Corpus, **request: Any) -> Training:
    """The run that this request starts, on documents given as tokens: each is its word id, spelled out."""
    texts = (document.astype(str).tolist() for document in documents_of(corpus))
    return prepare(texts, TrainingOptions(vocabulary=EVERY_WORD, **request), {})


def contopic(corpus: Corpus, words: int, topics: int, seed: int, **request: Any) -> Fitted:
    """Training to its own end, from the start's clustering to the keywords."""
    training = prepared(corpus, topics=topics, seed=seed, **request)
    began = time.perf_counter()
    model = training.model(deque(training.passes(), maxlen=1).pop())
    seconds = time.perf_counter() - began
    ids = np.array(model.vocabulary.words, int)
    phi, shown = np.zeros((2, words, len(model.keywords)), np.float32)
    phi[ids] = model.em.phi
    topics, places = np.nonzero(model.keywords >= 0)
    shown[ids[model.keywords[topics, places]], topics] = 1
    tagger = Tagger(replace(model.em, phi=phi))

    def tags(documents: Corpus) -> np.ndarray:
        return tagger.tag(documents, top=1, geometric=False).topics[:, 0]

    return Fitted(seconds, phi * model.em.topic_counts, shown + phi, tagger.theta, tags)
