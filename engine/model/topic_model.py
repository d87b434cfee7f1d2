"""A trained model whole: how it reads text, and its topics."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from engine.corpus import Corpus
from engine.em.centres import Centres
from engine.em.model import TINY, EmModel
from engine.em.options import Context
from engine.encoder.encoder import Encoder, EncoderId
from engine.encoder.reading import with_vectors
from engine.model.fit_scale import UNCALIBRATED, FitScale
from engine.model.regrouping import Regrouping
from engine.text import Text, Tokens, Vocabulary

CONTEXT, ENCODER_ID = TypeAdapter(Context), TypeAdapter(EncoderId)
CENTRE_FIELDS = [each.name for each in fields(Centres)]


@dataclass(frozen=True)
class TopicModel:
    vocabulary: Vocabulary
    em: EmModel
    keywords: NDArray[np.int32]  # a row of word ids for each topic, filled up with −1
    perplexities: NDArray[np.float64] | None = None  # each topic's on held-out text; kept in the report alone
    encoder: Encoder | None = None
    fit_scale: FitScale = UNCALIBRATED

    def tokenize(self, texts: list[Text]) -> Tokens:
        """Every token of the texts, read as the training text was."""
        tokens = self.vocabulary.tokenize(texts, self.em.context.borders)
        return with_vectors(tokens, texts, self.vocabulary, self.encoder) if self.encoder else tokens

    def encode(self, texts: list[Text]) -> Corpus:
        """The known tokens of the texts, with any vectors."""
        return (
            self.tokenize(texts).corpus
            if self.encoder
            else self.vocabulary.encode(texts, self.em.context.borders)
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays, which load without pickle; the texts are UTF-8 JSON. An encoder is only named."""
        texts = {"vocabulary": self.vocabulary.to_json(), "context": json.dumps(asdict(self.em.context))}
        arrays: dict[str, np.ndarray] = {
            "phi": self.em.phi,
            "topic_counts": self.em.topic_counts,
            "keywords": self.keywords,
        }
        arrays |= {
            "background": np.array(self.em.background, np.int32),
            "fit_scale": np.array(self.fit_scale),
        }
        if self.encoder and (centres := self.em.centres):
            texts["encoder"] = json.dumps(self.encoder.id)
            arrays |= {f"centre_{name}": getattr(centres, name) for name in CENTRE_FIELDS}
        return arrays | {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], find_encoder: Callable[[EncoderId], Encoder]
    ) -> Self:
        context = CONTEXT.validate_json(arrays["context"].tobytes())
        vocabulary = Vocabulary.from_json(arrays["vocabulary"].tobytes().decode())
        encoder = centres = None
        if "encoder" in arrays:
            centres = Centres(*(arrays[f"centre_{name}"] for name in CENTRE_FIELDS))
            encoder = find_encoder(ENCODER_ID.validate_json(arrays["encoder"].tobytes()))
        em = EmModel(
            arrays["phi"], arrays["topic_counts"], context, tuple(arrays["background"].tolist()), centres
        )
        scale = FitScale(*map(float, arrays.get("fit_scale", UNCALIBRATED)))
        return cls(vocabulary, em, arrays["keywords"], encoder=encoder, fit_scale=scale)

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
        centres = None
        if em.centres:
            clusters, owners = np.nonzero(regrouping.shares(len(em.topic_counts))[em.centres.owners])
            centres = replace(em.centres.only(clusters), owners=owners.astype(np.int32))
        return replace(
            self,
            em=replace(em, phi=phi, topic_counts=counts, background=background, centres=centres),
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
