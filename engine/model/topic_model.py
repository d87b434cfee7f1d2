"""A trained model whole: how it reads text, and its topics."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from engine.clustering.centres import Centres
from engine.corpus.arrays import Corpus
from engine.em.em_model import TINY, EmModel
from engine.em.options import Context
from engine.encoder.clauses import vectors_of
from engine.encoder.corpus_vectors import with_vectors
from engine.encoder.encoder import Encoder, EncoderId
from engine.model.fit_scale import UNCALIBRATED, FitScale
from engine.model.keywords import Ranking
from engine.model.labels import choose_labels
from engine.model.retirement import Retirement, main_words
from engine.text import Text, Tokens, Vocabulary

CONTEXT, ENCODER_ID, LABELS = TypeAdapter(Context), TypeAdapter(EncoderId), TypeAdapter(list[str])


@dataclass(frozen=True)
class TopicModel:
    vocabulary: Vocabulary
    em: EmModel
    keywords: NDArray[np.int32]  # a row of word ids for each topic, filled up with −1
    perplexities: NDArray[np.float64] | None = None  # each topic's on held-out text; kept in the report alone
    encoder: Encoder | None = None
    fit_scale: FitScale = UNCALIBRATED
    labels: Sequence[str] = ()  # a model of 0.1.0 has none, and names each topic by its first keywords
    retirement: Retirement = field(default_factory=Retirement)

    @property
    def retired(self) -> tuple[int, ...]:
        """The indexes whose subjects have gone. They have no share, and no other subject ever gets them."""
        return tuple(self.retirement.words)

    @property
    def live(self) -> list[int]:
        """The other indexes."""
        return [topic for topic in range(len(self.keywords)) if topic not in self.retirement.words]

    def automatic_labels(self) -> list[str]:
        if self.labels:
            return list(self.labels)
        ranking = Ranking(self.em.phi, self.em.topic_counts, self.keywords)
        return [ranking.label(topic, self.vocabulary.words) for topic in range(len(self.keywords))]

    def labels_of(self, groups: Sequence[Sequence[int]], taken: Iterable[str] = ()) -> list[str]:
        """A label for each group of topics, unlike the others and those `taken`."""
        counts, similarity = self.em.phi * self.em.topic_counts, self._similarity if self.encoder else None
        return choose_labels(self.vocabulary, counts, groups, taken, similarity)

    def relabelled(self, topics: Sequence[int] | None = None) -> Self:
        """The model with new labels for these topics, or for all of them."""
        everything = range(len(self.keywords))
        kept = {} if topics is None else dict(enumerate(self.automatic_labels()))
        topics = everything if topics is None else topics
        taken = [kept[topic] for topic in kept.keys() - set(topics)]
        labels = kept | dict(zip(topics, self.labels_of([[topic] for topic in topics], taken), strict=True))
        return replace(self, labels=[labels[topic] for topic in everything])

    def _similarity(self, phrases: list[str]) -> np.ndarray:
        """Each phrase's cosine to each topic, by the encoder."""
        centres = self.em.centres
        assert self.encoder
        assert centres
        no_tokens = np.empty(0, np.int64), np.zeros(len(phrases) + 1, np.int64)
        vectors = vectors_of(self.encoder, phrases, *no_tokens).documents
        return centres.centred(vectors) @ centres.of_topics(len(self.keywords)).T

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
        texts["labels"] = json.dumps(list(self.labels))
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
            arrays |= centres.to_arrays()
        arrays |= self.retirement.to_arrays()
        return arrays | {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], find_encoder: Callable[[EncoderId], Encoder]
    ) -> Self:
        context = CONTEXT.validate_json(arrays["context"].tobytes())
        vocabulary, encoder_id = stored_reading(arrays)
        centres = Centres.from_arrays(arrays) if encoder_id else None
        encoder = find_encoder(encoder_id) if encoder_id else None
        em = EmModel(
            arrays["phi"], arrays["topic_counts"], context, tuple(arrays["background"].tolist()), centres
        )
        scale = FitScale(*map(float, arrays.get("fit_scale", UNCALIBRATED)))
        labels = LABELS.validate_json(arrays["labels"].tobytes()) if "labels" in arrays else []
        retirement = Retirement.from_arrays(arrays, centres)
        return cls(vocabulary, em, arrays["keywords"], None, encoder, scale, labels, retirement)

    def for_corpus(self, ordered: bool) -> Self:
        """The model with the context that suits a corpus with or without word order."""
        return replace(self, em=replace(self.em, context=self.em.context.for_corpus(ordered)))

    def revived(self, topics: Collection[int]) -> Self:
        """The model as if these topics had not been retired."""
        if not topics:
            return self
        em, retirement = self.retirement.revived(self.em, self.vocabulary.keys, topics)
        return replace(self, em=em, retirement=retirement)

    def main_words(self, topic: int) -> dict[str, float]:
        """What is remembered of a topic once it is retired."""
        if topic in self.retirement.words:
            return self.retirement.words[topic]
        return main_words(self.em.phi[:, topic] * self.em.topic_counts[topic], self.vocabulary.keys)

    def over(self, vocabulary: Vocabulary) -> Self:
        """The model with another vocabulary, less the tokens of the words that that one lacks."""
        if vocabulary.keys == self.vocabulary.keys:
            return replace(self, vocabulary=vocabulary)
        phi = self.phi_over(vocabulary)
        kept = phi.sum(0)
        phi = np.where(kept > 0, phi / np.maximum(kept, TINY), 1 / len(phi)).astype(np.float32)
        ids = {key: word for word, key in enumerate(vocabulary.keys)}
        keywords = np.array([*(ids.get(key, -1) for key in self.vocabulary.keys), -1], np.int32)[
            self.keywords
        ]
        return replace(
            self,
            vocabulary=vocabulary,
            em=replace(self.em, phi=phi, topic_counts=self.em.topic_counts * kept),
            keywords=keywords,
            labels=self.automatic_labels(),
        )

    def by_words_alone(self) -> Self:
        """The model without its encoder, for text that the encoder has not read."""
        if not self.encoder:
            return self
        em, retirement = replace(self.em, centres=None), replace(self.retirement, centres=None)
        return replace(self, em=em, retirement=retirement, encoder=None, fit_scale=UNCALIBRATED)

    def phi_over(self, vocabulary: Vocabulary) -> np.ndarray:
        """Φ with a row for each word of another vocabulary: zeros for the words that this model lacks."""
        own = {key: row for row, key in enumerate(self.vocabulary.keys)}
        rows = np.array([own.get(key, -1) for key in vocabulary.keys])
        return self.em.phi[rows] * (rows >= 0)[:, None]


def stored_reading(arrays: Mapping[str, np.ndarray]) -> tuple[Vocabulary, EncoderId | None]:
    """How the model with these arrays reads text: its vocabulary, and the id of any encoder."""
    vocabulary = Vocabulary.from_json(arrays["vocabulary"].tobytes().decode())
    return vocabulary, ENCODER_ID.validate_json(arrays["encoder"].tobytes()) if "encoder" in arrays else None
