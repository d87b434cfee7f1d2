"""Synthetic corpora with known topics."""

import numpy as np
import pytest

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.em.em_model import EmModel
from engine.em.options import Context
from engine.em.tagger import Tagger
from engine.model.topic_model import TopicModel
from engine.quality.evaluation_context import EvaluationContext
from engine.tagging.document_fit import calibrate
from engine.text import VocabularyOptions, encode

SUBJECTS, WORDS = 6, 40


class Planted:
    """Six subjects, with words a0 to f39; a fifth of the text is the words z0 to z39, which all share."""

    words = tuple(f"{letter}{rank}" for letter in "abcdefz" for rank in range(WORDS))

    def __init__(self):
        zipf = 1 / np.arange(1, WORDS + 1)
        blocks = np.vstack([0.8 * np.eye(SUBJECTS), np.full(SUBJECTS, 0.2)])
        self.phi = np.kron(blocks, zipf[:, None] / zipf.sum())

    def documents(self, count, seed=0):
        rng = np.random.default_rng(seed)
        mixtures = rng.dirichlet(np.full(SUBJECTS, 0.05), count)
        return [rng.choice(len(self.phi), 60, p=self.phi @ theta) for theta in mixtures]

    def noise(self, count):
        """Words at random: by turns all equally likely, and in their usual proportions."""
        rng = np.random.default_rng(0)
        return [rng.choice(len(self.phi), 60, p=self.phi.mean(1) if n % 2 else None) for n in range(count)]

    def upload(self, api, documents):
        spelled = [[self.words[word] for word in document] for document in documents]
        return api.upload([{"id": f"d{n}", "tokens": tokens} for n, tokens in enumerate(spelled)])

    def context(self, documents, phi=None, counts=None, background=(), **fields):
        """The context for measuring a model that is given, not trained."""
        phi = self.phi if phi is None else phi
        counts = np.full(phi.shape[1], 4000) if counts is None else counts
        model = EmModel(np.float32(phi), np.float32(counts), Context(), background)
        vocabulary = encode(TextParts.of([list(self.words)]), VocabularyOptions()).vocabulary
        vocabulary = type(vocabulary)(list(self.words), vocabulary.normalizer)
        tagger, corpus = Tagger(model), Corpus.of(documents)
        scale = calibrate(model, corpus, np.arange(len(corpus)), 1)
        keywords = np.full((phi.shape[1], 10), -1, np.int32)
        return EvaluationContext(
            TopicModel(vocabulary, model, keywords, fit_scale=scale), tagger, corpus, **fields
        )


@pytest.fixture(scope="session")
def planted():
    return Planted()


@pytest.fixture(scope="session")
def planted_corpus_id(api, planted):
    """Documents d0 to d399 are clean, and d400 to d409 are noise."""
    return planted.upload(api, planted.documents(400) + planted.noise(10))


@pytest.fixture(scope="session")
def planted_model_id(api, planted_corpus_id):
    return api.train(planted_corpus_id, topics=SUBJECTS, track=True)


@pytest.fixture(scope="session")
def evaluate(api):
    """Gives an evaluation of a model, once it has succeeded."""

    def run(model_id, *measures, **body):
        accepted = api.json(f"/v1/models/{model_id}/evaluations", {"measures": list(measures), **body})
        return api.json(f"/v1/evaluations/{api.finish(accepted)}")

    return run
