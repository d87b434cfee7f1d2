"""What a measure is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.corpus.spool import Sample, SpooledCorpus
from engine.em.tagger import Tagger, Tags
from engine.means import Floats, Integers, defined_mean
from engine.model.distances import hellinger
from engine.model.topic_model import TopicModel
from engine.quality.cooccurrence import PairShares, by_pairs, frequencies
from engine.quality.independence import TaggedSample
from engine.quality.lexicon import Lexicon
from engine.tagging.document_fit import DocumentFits
from engine.tagging.mentions import documents_by_topic, find_subjects
from engine.tagging.stored_tags import TaggedDocuments
from engine.training.run import Training

SHORTEST_EXCERPT = 500
BATCH_TOKENS = 1 << 18
BATCH_DOCUMENTS = 1 << 12


def sample(corpus: Corpus, tokens: int) -> Sample:
    """About `tokens` tokens of random documents. Long ones give an excerpt, so that more take part."""
    if len(corpus.words) <= tokens:
        return Sample(corpus, np.arange(len(corpus)))
    rng = np.random.default_rng(0)
    order = rng.permutation(np.flatnonzero(corpus.lengths))
    lengths = np.minimum(corpus.lengths, max(tokens // len(order), SHORTEST_EXCERPT))
    chosen = np.sort(order[: np.searchsorted(lengths[order].cumsum(), tokens) + 1])
    starts = corpus.offsets[chosen] + rng.integers(corpus.lengths[chosen] - lengths[chosen] + 1)
    cuts = np.column_stack([starts, starts + lengths[chosen]]).ravel()
    excerpts_and_gaps = corpus.recut(cuts)
    return Sample(excerpts_and_gaps.select(np.arange(0, len(cuts), 2)), chosen)


@dataclass
class EvaluationContext:
    """A model and a corpus to judge it on, with the work that measures share."""

    model: TopicModel
    tagger: Tagger
    corpus: Corpus
    """All of a small corpus, and a sample of a large one."""
    whole: SpooledCorpus | None = None
    """What `corpus` is a sample of, where measures are to read every document."""
    positions: Integers | None = None
    """Where the documents of `corpus` stand in the whole corpus."""
    unknown_tokens: Callable[[], int] | None = None
    """Counts the tokens that are outside the vocabulary."""
    seen: Callable[[], NDArray[np.bool_]] | None = None
    """Tells which documents the model was trained on, if that can be known."""
    training: Callable[[], Training] | None = None
    """Prepares the model's training again."""
    tick: Callable[[], None] = lambda: None
    """Called between batches, as a sign of life."""
    tagged: Callable[[], TaggedDocuments] | None = None
    """Waits for every document's tags, where they are being stored anyway."""
    _samples: dict[int | None, Sample] = field(default_factory=dict, init=False)
    _pairs: dict[tuple, PairShares] = field(default_factory=dict, init=False)
    _last_tagged: TaggedSample | None = field(default=None, init=False)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.model.em.phi, self.model.em.topic_counts, self.model.keywords)

    @cached_property
    def distances(self) -> Floats:
        """Hellinger distances between the topics."""
        return hellinger(self.lexicon.phi, self.lexicon.phi)

    def sample(self, tokens: int | None) -> Sample:
        """The same sample for every measure and every model that asks for this size."""
        if tokens not in self._samples:
            self._samples[tokens] = sample(self.corpus, tokens or len(self.corpus.words))
        return self._samples[tokens]

    def pair_frequencies(self, tokens: int | None, words: int, window: int) -> PairShares:
        """The term-pair frequencies of each topic's top words."""
        if (key := (tokens, words, window)) not in self._pairs:
            top = self.lexicon.top_words(words)
            parts = (part for part, _ in self.batches(tokens))
            [self._pairs[key]] = frequencies(parts, top, window, by_pairs)
        return self._pairs[key]

    @property
    def document_count(self) -> int:
        """How many documents `batches` and `by_document` speak of."""
        return len(self.corpus if self.whole is None else self.whole)

    def batches(self, tokens: int | None) -> Iterator[Sample]:
        """A sample of this size, or else every document, in parts of bounded size."""
        for corpus, documents in self._parts(tokens):
            for part in corpus.batches(BATCH_TOKENS, BATCH_DOCUMENTS):
                self.tick()
                yield Sample(corpus if len(part) == len(corpus) else part, documents[: len(part)])
                documents = documents[len(part) :]

    def _parts(self, tokens: int | None) -> Iterator[Sample]:
        whole = self.whole
        if whole is None or self.positions is None:
            yield self.sample(tokens)
        elif tokens is None and (len(self.corpus), len(self.corpus.words)) != (len(whole), whole.tokens):
            for number in whole.numbers:
                yield Sample(whole.part(number), np.arange(*whole.firsts[number : number + 2]))
        else:
            corpus, documents = self.sample(tokens)
            yield Sample(corpus, self.positions[documents])

    def tag(self, corpus: Corpus) -> TaggedSample:
        """The corpus's tags. The last ones are kept, since measures take turns on one sample."""
        if self._last_tagged is None or self._last_tagged.corpus is not corpus:
            self._last_tagged = TaggedSample.of(self.tagger, corpus)
        return self._last_tagged

    def by_document(self, tokens: int | None, measure: Callable[[Corpus], Floats]) -> Floats:
        """A measure's values, the last axis being documents; NaN for those that are empty or not sampled."""
        values = None
        for part, documents in self.batches(tokens):
            found = measure(part)
            if values is None:
                values = np.full((*found.shape[:-1], self.document_count), np.nan)
            values[..., documents] = np.where(part.lengths > 0, found, np.nan)
        assert values is not None, "a corpus has at least one document"
        return values

    @cached_property
    def every_document(self) -> TaggedDocuments:
        """The fit and the length of every document, sampled or not, as tagging gives them."""
        if self.tagged:
            return self.tagged()
        fits, lengths, unanswered, topics = [], [], [], len(self.model.keywords)
        topic_documents = np.zeros(topics, np.int64)
        for part, _ in self.batches(None):
            _, token_topics, p, theta = self.tag(part)
            subjects = find_subjects(
                self.model, part, Tags(token_topics.astype(np.uint16), p, theta, theta[:0])
            )
            topic_documents += documents_by_topic(subjects.mentions, topics)
            fits.append(subjects.fits)
            lengths.append(part.lengths.astype(np.int32))
            unanswered.append(part.non_answers)
        joined = DocumentFits(*map(np.concatenate, zip(*fits, strict=True)))
        return TaggedDocuments(joined, np.concatenate(lengths), topic_documents, np.concatenate(unanswered))

    @cached_property
    def units(self) -> tuple[Corpus, Integers]:
        """With an encoder: the documents or clauses of `corpus`, and the topic of each one's cluster."""
        (units, _), centres = self.corpus.units(), self.model.em.centres
        assert units.vectors
        assert centres
        return units, centres.owners[centres.nearest(units.vectors.documents)]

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
