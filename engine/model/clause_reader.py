"""What a model reads from the clauses of a text, besides its words: their vectors, places and sentiment."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.encoder.clauses import Clauses, summed_states
from engine.encoder.encoder import Encoder, EncoderId
from engine.encoder.predictor import Predictor
from engine.encoder.typos import without_typos
from engine.encoder.work import relative_cost
from engine.means import Floats, Integers
from engine.sentiment.reader import SentimentReader
from engine.sentiment.scores import overall
from engine.sentiment.vector_source import VectorSource
from engine.text import Text, Tokens, Vocabulary, without_noise
from engine.text.tokens import UNKNOWN
from engine.threads import cancelling_pool

Unit = Literal["document", "clause"]
UNIT: TypeAdapter[Unit] = TypeAdapter(Unit)
ENCODER_ID, KEYS = TypeAdapter(EncoderId), TypeAdapter(frozenset[str])

# How much of its neighbours a clause's vector takes in. They help only where they are on the same subject.
NEIGHBOUR_SHARE: dict[Unit, float] = {"document": 0.3, "clause": 0.0}
BATCH_CHARACTERS = 1 << 15


@dataclass(frozen=True)
class ClauseReader:
    """Safe to share between threads.

    `unit` is the stretch of text that is taken to have one subject. `judgements` are the keys of the words
    that judge a thing instead of naming one, if the model's corpus gave opinions. With a `predictor`, only
    the clauses that it doubts go to the encoders. With `by_opening`, the encoder reads only the start of each
    document, as one clause.
    """

    vocabulary: Vocabulary
    encoder: Encoder | None = None
    unit: Unit = "document"
    sentiment: SentimentReader | None = None
    judgements: frozenset[str] = frozenset()
    predictor: Predictor | None = None
    by_opening: bool = False

    @classmethod
    def from_arrays(
        cls,
        arrays: Mapping[str, np.ndarray],
        vocabulary: Vocabulary,
        identify: Callable[[EncoderId], Encoder],
    ) -> Self:
        """The reader that `to_arrays` put among these arrays. Those of 0.2.0 name at most an encoder."""
        encoder = (
            identify(ENCODER_ID.validate_json(arrays["encoder"].tobytes())) if "encoder" in arrays else None
        )
        unit = UNIT.validate_json(arrays["unit"].tobytes()) if "unit" in arrays else "document"
        judgements = (
            KEYS.validate_json(arrays["judgements"].tobytes()) if "judgements" in arrays else frozenset()
        )
        sentiment, predictor = SentimentReader.from_arrays(arrays, encoder, identify), None
        if encoder and (predictor := Predictor.from_arrays(arrays)):
            predictor.check(encoder)
        return cls(
            vocabulary,
            encoder,
            unit,
            sentiment,
            judgements,
            predictor,
            bool(encoder) and "by_opening" in arrays,
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All but the vocabulary. Encoders are only named."""
        named: dict[str, Any] = {"encoder": self.encoder.id} if self.encoder else {}
        named |= {"unit": self.unit, "judgements": sorted(self.judgements)}
        named |= {"by_opening": True} if self.by_opening else {}
        arrays = {name: np.frombuffer(json.dumps(value).encode(), np.uint8) for name, value in named.items()}
        arrays |= self.sentiment.to_arrays() if self.sentiment else {}
        return arrays | (self.predictor.to_arrays() if self.predictor else {})

    @property
    def settings(self) -> str:
        """A digest that two readers share if they read clauses alike."""
        return hashlib.sha256(b"".join(array.tobytes() for array in self.to_arrays().values())).hexdigest()

    @property
    def encoders(self) -> list[VectorSource]:
        """Those that it runs on each clause."""
        own = [VectorSource(self.encoder)] if self.encoder else []
        source = self.sentiment and self.sentiment.source
        return [*own, source] if source and (source.layers or not own) else own

    @property
    def cost(self) -> float:
        """Their work for a word piece, where that of all-MiniLM-L6-v2 is 1."""
        return sum(relative_cost(each.encoder, each.layers) for each in self.encoders)

    @property
    def is_needed(self) -> bool:
        """Whether there is anything to read."""
        return bool(self.encoder or self.sentiment or self.unit == "clause")

    @cached_property
    def is_judgement(self) -> NDArray[np.bool_]:
        """Marks the vocabulary's words that are among the `judgements`."""
        return np.array([key in self.judgements for key in self.vocabulary.keys], bool)

    def cut(self, texts: list[Text]) -> Clauses:
        """The clauses of the texts, without their noise. Given tokens count as joined by spaces."""
        joined = [text if isinstance(text, str) else " ".join(text) for text in texts]
        clean = without_noise(joined, self.vocabulary)
        return (
            Clauses.openings(clean, self.encoder) if self.by_opening and self.encoder else Clauses.of(clean)
        )

    def read(self, texts: list[Text], tokens: Tokens) -> Corpus:
        """The known ones of the texts' tokens, with what their clauses say."""
        clauses, corpus = self.cut(texts), tokens.corpus
        holding = clauses.holding(np.repeat(np.arange(len(texts)), np.diff(tokens.offsets)), tokens.starts)
        rows, written = holding[tokens.words >= 0], clauses.texts
        if self.encoder and not self.by_opening:
            written = without_typos(written, tokens, holding, self.vocabulary, self.encoder)
        sums, scores = self._predicted(written) if self.predictor else self.encoded(written)
        if self.encoder:
            about = self._subject_clauses(clauses, tokens, holding)[rows] if self.unit == "clause" else rows
            corpus = replace(corpus, vectors=clauses.vectors(sums, about, NEIGHBOUR_SHARE[self.unit]))
        if self.unit == "clause":
            corpus = replace(corpus, clause_spans=clauses.spans[rows])
        if self.sentiment:
            corpus = replace(
                corpus, clause_sentiments=scores[rows], sentiments=overall(scores, clauses.firsts[:-1])
            )
        return tokens.corpus.with_clauses_of(corpus)

    def encoded(self, clauses: list[str]) -> tuple[Floats, Floats]:
        """The encoders' summed states and sentiment for each clause; zeros for what is not read."""
        zeros = np.zeros(len(clauses), np.float32)
        sums = summed_states(self.encoder, clauses) if self.encoder else None
        scores = self.sentiment.scores(clauses, sums) if self.sentiment else zeros
        return zeros if sums is None else sums, scores

    def _predicted(self, clauses: list[str]) -> tuple[Floats, Floats]:
        """The same, with the predictor's answer wherever that is sure."""
        assert self.encoder
        assert self.predictor
        sums, scores, is_sure_of_vector, is_sure_of_sentiment = self.predictor.predict(self.encoder, clauses)
        if self.sentiment and self.sentiment.source.layers is None:
            # One run of the model's own encoder settles both.
            is_sure_of_vector = is_sure_of_sentiment = is_sure_of_vector & is_sure_of_sentiment
        if doubted := list(compress(clauses, ~is_sure_of_vector)):
            sums[~is_sure_of_vector] = summed_states(self.encoder, doubted)
        if self.sentiment and (doubted := list(compress(clauses, ~is_sure_of_sentiment))):
            scores[~is_sure_of_sentiment] = self.sentiment.scores(doubted, sums[~is_sure_of_sentiment])
        return sums, scores

    def _subject_clauses(self, clauses: Clauses, tokens: Tokens, holding: Integers) -> NDArray[np.int32]:
        """The clause whose vector tells each one's topic. One that only judges goes by its neighbour."""
        names = np.where(tokens.words >= 0, ~self.is_judgement[tokens.words.clip(0)], tokens.words == UNKNOWN)
        return clauses.with_subjects(np.bincount(holding[names], minlength=len(clauses.texts)) > 0)

    def read_parts(
        self, parts: Iterable[tuple[int, Corpus]], texts: TextParts, report: Callable[[int], None]
    ) -> Iterator[tuple[int, Corpus]]:
        """The same for the numbered parts of a corpus. `report` is told how many texts are done."""
        report(done := 0)
        # While one batch is on the device, the next is cut into word pieces.
        with cancelling_pool(2, "encoding") as threads:
            for number, part in parts:
                batches = []
                for batch in threads.map(self._read_batch, _batches([*texts.read(number)])):
                    batches.append(batch)
                    report(done := done + len(batch))
                yield number, part.with_clauses_of(Corpus.joined(batches))

    def _read_batch(self, texts: list[Text]) -> Corpus:
        return self.read(texts, self.vocabulary.tokenize(texts))


def _batches(texts: list[Text]) -> list[list[Text]]:
    numbers = np.cumsum([len(text) for text in texts]) // BATCH_CHARACTERS
    edges = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(texts)]
    return [texts[first:end] for first, end in pairwise(edges)]
