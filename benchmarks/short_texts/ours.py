"""contopic's engine, with an encoder that remembers its vectors from one seed to the next."""

from functools import cache
from typing import Any

import numpy as np

from engine.em.tagger import QUICK_TOP, Tagger
from engine.encoder.encoder import Encoder
from engine.encoder.sources import open_source
from engine.tagging.document_fit import DocumentFits
from engine.tagging.mentions import find_subjects
from engine.training.host import Host
from engine.training.options import TrainingOptions
from engine.training.run import prepare


class RememberingEncoder(Encoder):
    def __init__(self, name: str) -> None:
        super().__init__(open_source(name))
        self._known: dict[str, np.ndarray] = {}

    def summed_states(self, sentences: list[str]) -> np.ndarray:
        new = [sentence for sentence in sentences if sentence not in self._known]
        self._known.update(zip(new, super().summed_states(new), strict=True))
        return np.array([self._known[sentence] for sentence in sentences]).reshape(-1, self.size)


find_encoder = cache(RememberingEncoder)


class Contopic:
    def __init__(self, texts: list[str], **options: Any) -> None:
        self.training = prepare(
            texts, TrainingOptions.model_validate(options), {}, host=Host(find_encoder=find_encoder)
        )
        *_, state = self.training.passes()
        self.model = self.training.model(state)
        self.tagger = Tagger(self.model.em)

    def judge(self, texts: list[str]) -> DocumentFits:
        """Each text's `fit` and `topic`, as the API gives them."""
        corpus = self.model.encode(texts)
        return find_subjects(self.model, corpus, self.tagger.tag(corpus, QUICK_TOP)).fits

    def token_topics(self, texts: list[str]) -> np.ndarray:
        """Three rows: each known token's text, start and top topic."""
        tokens = self.model.tokenize(texts)
        topics = self.tagger.tag(tokens.corpus, 1).topics[:, 0]
        return np.array([tokens.corpus.token_documents, tokens.starts[tokens.words >= 0], topics])
