"""What a measure is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.em.corpus import Corpus
from engine.em.infer import QUICK_TOP, Tagger
from engine.model import TopicModel
from engine.quality.cooccurrence import Concordance
from engine.quality.distances import hellinger
from engine.quality.independence import Tagged
from engine.quality.lexicon import Lexicon
from engine.quality.means import Floats, Integers, defined_mean
from engine.quality.samples import Sample, sample
from engine.training import Training

BATCH_TOKENS = 1 << 18
BATCH_DOCUMENTS = 1 << 12


@dataclass
class Study:
    """A model and a corpus to judge it on, with the work that measures share."""

    model: TopicModel
    tagger: Tagger
    corpus: Corpus
    background: Sequence[int] = ()
    """The topics that were trained as background ones."""
    unknown: Integers | None = None
    """For each document, how many of its tokens are outside the vocabulary."""
    seen: Callable[[], NDArray[np.bool_]] | None = None
    """Tells which documents the model was trained on, if that can be known."""
    training: Callable[[], Training] | None = None
    """Prepares the model's training again."""
    tick: Callable[[], None] = lambda: None
    """Called between batches, as a sign of life."""
    _concordances: dict[int | None, Concordance] = field(default_factory=dict, init=False)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.model.em.phi, self.model.em.topic_counts)

    @cached_property
    def distances(self) -> Floats:
        """Hellinger distances between the topics."""
        return hellinger(self.lexicon.phi, self.lexicon.phi)

    def sample(self, tokens: int | None) -> Sample:
        """The same sample for every measure and every model that asks for this size."""
        return sample(self.corpus, tokens or len(self.corpus.words))

    def batches(self, tokens: int | None) -> Iterator[Sample]:
        """That sample, in parts of bounded size."""
        corpus, documents = self.sample(tokens)
        for part in corpus.batches(BATCH_TOKENS, BATCH_DOCUMENTS):
            self.tick()
            yield Sample(part, documents[: len(part)])
            documents = documents[len(part) :]

    def concordance(self, tokens: int | None) -> Concordance:
        if tokens not in self._concordances:
            self._concordances[tokens] = Concordance(self.sample(tokens).corpus, len(self.model.vocabulary))
        return self._concordances[tokens]

    def tag(self, corpus: Corpus) -> Tagged:
        tags = self.tagger.tag(corpus, QUICK_TOP, geometric=False)
        return Tagged(corpus, tags.topics, tags.p, tags.mean)

    def by_document(self, tokens: int | None, measure: Callable[[Corpus], Floats]) -> Floats:
        """A measure's values, the last axis being documents; NaN for those that are empty or not sampled."""
        values = None
        for part, documents in self.batches(tokens):
            found = measure(part)
            if values is None:
                values = np.full((*found.shape[:-1], len(self.corpus)), np.nan)
            values[..., documents] = np.where(part.lengths > 0, found, np.nan)
        assert values is not None, "a corpus has at least one document"
        return values

    def spell(self, words: Integers) -> list[str]:
        return [self.model.vocabulary.words[word] for word in words]


@dataclass(frozen=True)
class Scores:
    """Named values for the model, for each topic and for each document."""

    model: dict[str, Any] = field(default_factory=dict)
    topics: dict[str, Any] = field(default_factory=dict)
    documents: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def averaged(cls, **topics: Floats) -> Self:
        """Values for each topic, with their means for the model."""
        return cls({name: defined_mean(values) for name, values in topics.items()}, topics)

    def __or__(self, other: "Scores") -> "Scores":
        return Scores(self.model | other.model, self.topics | other.topics, self.documents | other.documents)

    def of_document(self, position: int) -> dict[str, Any]:
        return {name: values[position] for name, values in self.documents.items()}

    def summary(self) -> dict[str, Any]:
        """The model's values, and under `topics` a row for each topic."""
        rows = enumerate(zip(*self.topics.values(), strict=True))
        return self.model | {
            "topics": [{"index": index, **dict(zip(self.topics, row, strict=True))} for index, row in rows]
        }
