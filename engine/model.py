"""A trained model whole: how it reads text, and its topics."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from engine.em.model import Model
from engine.em.options import Context
from engine.text import Vocabulary

CONTEXT = TypeAdapter(Context)


@dataclass(frozen=True)
class TopicModel:
    vocabulary: Vocabulary
    em: Model
    keywords: NDArray[np.int32]  # a row of word ids for each topic, filled up with −1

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
        em = Model(arrays["phi"], arrays["topic_counts"], context, tuple(arrays["background"].tolist()))
        return cls(vocabulary, em, arrays["keywords"])

    def phi_over(self, vocabulary: Vocabulary) -> np.ndarray:
        """Φ with a row for each word of another vocabulary: zeros for the words that this model lacks."""
        own = {word: row for row, word in enumerate(self.vocabulary.words)}
        rows = np.array([own.get(word, -1) for word in vocabulary.words])
        return self.em.phi[rows] * (rows >= 0)[:, None]
