"""A trained model whole: how it reads text, and its topics."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from engine.em.model import TINY, EmModel
from engine.em.options import Context
from engine.model.regrouping import Regrouping
from engine.text import Vocabulary

CONTEXT = TypeAdapter(Context)


@dataclass(frozen=True)
class TopicModel:
    vocabulary: Vocabulary
    em: EmModel
    keywords: NDArray[np.int32]  # a row of word ids for each topic, filled up with −1
    perplexities: NDArray[np.float64] | None = None  # each topic's on held-out text; kept in the report alone

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays, which load without pickle; the two texts are UTF-8 JSON."""
        texts = {"vocabulary": self.vocabulary.to_json(), "context": json.dumps(asdict(self.em.context))}
        arrays: dict[str, np.ndarray] = {
            name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()
        }
        arrays |= {"keywords": self.keywords, "background": np.array(self.em.background, np.int32)}
        return {"phi": self.em.phi, "topic_counts": self.em.topic_counts, **arrays}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        context = CONTEXT.validate_json(arrays["context"].tobytes())
        vocabulary = Vocabulary.from_json(arrays["vocabulary"].tobytes().decode())
        em = EmModel(arrays["phi"], arrays["topic_counts"], context, tuple(arrays["background"].tolist()))
        return cls(vocabulary, em, arrays["keywords"])

    def for_corpus(self, ordered: bool) -> Self:
        """The model with the context that suits a corpus with or without word order."""
        return replace(self, em=replace(self.em, context=self.em.context.for_corpus(ordered)))

    def regrouped(self, regrouping: Regrouping) -> Self:
        """The model with new topics. Whatever belongs to a topic follows it here, and nowhere else."""
        em = self.em
        weights = regrouping.shares(len(em.topic_counts)) * np.maximum(em.topic_counts, TINY)[:, None]
        counts = em.topic_counts @ regrouping.shares(len(em.topic_counts))
        # A topic with no source is dead, and its column still has to be a distribution.
        weights[:, ~weights.any(0)] = 1
        phi, background = em.phi @ (weights / weights.sum(0)), tuple(regrouping.indexes(em.background))
        return replace(
            self,
            em=replace(em, phi=phi, topic_counts=counts, background=background),
            keywords=regrouping.inherited(self.keywords, -1),
            perplexities=None
            if self.perplexities is None
            else regrouping.inherited(self.perplexities, np.nan),
        )

    def phi_over(self, vocabulary: Vocabulary) -> np.ndarray:
        """Φ with a row for each word of another vocabulary: zeros for the words that this model lacks."""
        own = {word: row for row, word in enumerate(self.vocabulary.words)}
        rows = np.array([own.get(word, -1) for word in vocabulary.words])
        return self.em.phi[rows] * (rows >= 0)[:, None]
