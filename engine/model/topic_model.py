"""A trained model whole: how it reads text, and its topics."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from engine.clustering.centres import Centres
from engine.corpus.arrays import Corpus
from engine.em.em_model import TINY, EmModel
from engine.em.options import Context
from engine.encoder.clauses import text_vectors
from engine.encoder.encoder import Encoder, EncoderId
from engine.encoder.predictor import Predictor
from engine.means import Floats
from engine.model.clause_reader import ClauseReader, Unit
from engine.model.examples import Examples
from engine.model.fit_scale import UNCALIBRATED, FitScale
from engine.model.keywords import MIN_TOKENS, Ranking
from engine.model.labels import choose_labels
from engine.model.retirement import Retirement, main_words
from engine.sentiment.reader import SentimentReader
from engine.text import Text, Tokens, Vocabulary

CONTEXT, LABELS = TypeAdapter(Context), TypeAdapter(list[str])
GENERAL_LABEL = "general opinion"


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
    unit: Unit = "document"
    sentiment: SentimentReader | None = None
    judgements: frozenset[str] = frozenset()
    predictor: Predictor | None = None
    by_opening: bool = False
    general: int | None = None  # the topic of opinions that name no subject
    examples: Examples = field(default_factory=Examples)  # set them by `with_examples`
    loose: Centres | None = None  # clusters of the clauses that training saw and made no topic of

    @classmethod
    def reading_with(
        cls, reader: ClauseReader, em: EmModel, keywords: NDArray[np.int32], **rest: Any
    ) -> Self:
        """A model that reads text as `reader` does."""
        reading = {each.name: getattr(reader, each.name) for each in fields(ClauseReader)}
        return cls(em=em, keywords=keywords, **reading, **rest)

    @cached_property
    def clause_reader(self) -> ClauseReader:
        return ClauseReader(**{each.name: getattr(self, each.name) for each in fields(ClauseReader)})

    @property
    def retired(self) -> tuple[int, ...]:
        """The indexes whose subjects have gone. They have no share, and no other subject ever gets them."""
        return tuple(self.retirement.words)

    @property
    def live(self) -> list[int]:
        """The other indexes."""
        return [topic for topic in range(len(self.keywords)) if topic not in self.retirement.words]

    def with_examples(self, examples: Examples) -> Self:
        """The model that holds these examples, and gives their texts their topics."""
        return replace(self, examples=examples, em=replace(self.em, pins=examples.pins()))

    def automatic_labels(self) -> list[str]:
        if self.labels:
            return list(self.labels)
        ranking = Ranking(self.em.phi, self.em.topic_counts, self.keywords)
        return [ranking.label(topic, self.vocabulary.words) for topic in range(len(self.keywords))]

    def labels_of(
        self, groups: Sequence[Sequence[int]], taken: Iterable[str] = (), said: Floats | None = None
    ) -> list[str]:
        """A label for each group of topics, unlike the others and those `taken`.

        `said` has the words × topics counts of the topics' own texts. A label has no word that those lack,
        and none that takes a side, unless the topic has no other.
        """
        counts = self.em.phi * self.em.topic_counts
        usable = counts if said is None else _unless_empty(np.minimum(counts, said), counts)
        if self.judgements:
            usable = _unless_empty(usable * ~self.clause_reader.is_judgement[:, None], usable)
        similarity = self._similarity if self.encoder else None
        return choose_labels(self.vocabulary, usable, groups, taken, similarity, counts.sum(1))

    def relabelled(self, topics: Sequence[int] | None = None, said: Floats | None = None) -> Self:
        """The model with new labels for these topics, or for all of them."""
        everything = range(len(self.keywords))
        subjects = [topic for topic in (everything if topics is None else topics) if topic != self.general]
        kept = {} if topics is None else dict(enumerate(self.automatic_labels()))
        kept |= {} if self.general is None else {self.general: GENERAL_LABEL}
        taken = [kept[topic] for topic in kept.keys() - set(subjects)]
        chosen = self.labels_of([[topic] for topic in subjects], taken, said)
        labels = kept | dict(zip(subjects, chosen, strict=True))
        return replace(self, labels=[labels[topic] for topic in everything])

    def _similarity(self, phrases: list[str]) -> np.ndarray:
        """Each phrase's cosine to each topic, by the encoder."""
        centres = self.em.centres
        assert self.encoder
        assert centres
        vectors = text_vectors(self.encoder, phrases)
        return centres.centred(vectors) @ centres.of_topics(len(self.keywords)).T

    def tokenize(self, texts: list[Text]) -> Tokens:
        """Every token of the texts, read as the training text was."""
        tokens, reader = self.vocabulary.tokenize(texts, self.em.context.borders), self.clause_reader
        return replace(tokens, corpus=reader.read(texts, tokens)) if reader.is_needed else tokens

    def encode(self, texts: list[Text]) -> Corpus:
        """The known tokens of the texts, with what their clauses say."""
        if self.clause_reader.is_needed:
            return self.tokenize(texts).corpus
        return self.vocabulary.encode(texts, self.em.context.borders)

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
        if centres := self.em.centres:
            arrays |= centres.to_arrays()
        if self.general is not None:
            arrays["general"] = np.array(self.general)
        if self.loose:
            arrays["loose_sums"] = self.loose.sums.astype(np.float16)
        arrays |= self.retirement.to_arrays() | self.clause_reader.to_arrays() | self.examples.to_arrays()
        return arrays | {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], find_encoder: Callable[[EncoderId], Encoder]
    ) -> Self:
        context = CONTEXT.validate_json(arrays["context"].tobytes())
        reader = ClauseReader.from_arrays(arrays, stored_vocabulary(arrays), find_encoder)
        centres = Centres.from_arrays(arrays) if reader.encoder else None
        em = EmModel(
            arrays["phi"], arrays["topic_counts"], context, tuple(arrays["background"].tolist()), centres
        )
        scale = FitScale(*map(float, arrays.get("fit_scale", UNCALIBRATED)))
        labels = LABELS.validate_json(arrays["labels"].tobytes()) if "labels" in arrays else []
        retirement = Retirement.from_arrays(arrays, centres)
        general = int(arrays["general"]) if "general" in arrays else None
        loose = centres.with_sums(arrays["loose_sums"]) if centres and "loose_sums" in arrays else None
        return cls.reading_with(
            reader,
            em,
            arrays["keywords"],
            fit_scale=scale,
            labels=labels,
            retirement=retirement,
            general=general,
            loose=loose,
        ).with_examples(Examples.from_arrays(arrays))

    def for_corpus(self, ordered: bool) -> Self:
        """The model with the context that suits a corpus with or without word order."""
        return replace(self, em=replace(self.em, context=self.em.context.for_corpus(ordered)))

    def revived(self, topics: Collection[int]) -> Self:
        """The model as if these topics had not been retired or left empty."""
        if not topics:
            return self
        em, retirement = self.retirement.revived(self.em, self.vocabulary.keys, topics)
        return replace(self, em=em, retirement=retirement)

    def main_words(self, topic: int) -> dict[str, float]:
        """What is remembered of a topic once it is retired or empty."""
        if topic in (remembered := self.retirement.remembered):
            return remembered[topic]
        return main_words(self.em.phi[:, topic] * self.em.topic_counts[topic], self.vocabulary.keys)

    def over(self, vocabulary: Vocabulary) -> Self:
        """The model with another vocabulary, less the tokens of the words that that one lacks."""
        if vocabulary.keys == self.vocabulary.keys:
            return replace(self, vocabulary=vocabulary)
        phi = self.phi_over(vocabulary)
        is_extended = vocabulary.keys[: len(self.vocabulary)] == self.vocabulary.keys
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
        ).with_examples(self.examples if is_extended else self.examples.without_fingerprints())

    def by_words_alone(self) -> Self:
        """The model without its encoder, for text that the encoder has not read."""
        if not self.encoder:
            return self
        em, retirement = replace(self.em, centres=None), replace(self.retirement, centres=None)
        bare = replace(self, em=em, retirement=retirement, encoder=None, fit_scale=UNCALIBRATED, loose=None)
        return replace(bare, predictor=None, by_opening=False).with_examples(
            self.examples.without_fingerprints()
        )

    def phi_over(self, vocabulary: Vocabulary) -> np.ndarray:
        """Φ with a row for each word of another vocabulary: zeros for the words that this model lacks."""
        own = {key: row for row, key in enumerate(self.vocabulary.keys)}
        rows = np.array([own.get(key, -1) for key in vocabulary.keys])
        return self.em.phi[rows] * (rows >= 0)[:, None]


def stored_vocabulary(arrays: Mapping[str, np.ndarray]) -> Vocabulary:
    """That of the model with these arrays."""
    return Vocabulary.from_json(arrays["vocabulary"].tobytes().decode())


def _unless_empty(fewer: Floats, counts: Floats) -> Floats:
    """The smaller counts, for each topic that they leave a word."""
    return np.where(fewer.max(0) >= MIN_TOKENS, fewer, counts)
