"""A vector for each clause and each document of some texts.

Each clause is encoded by itself: within a whole sentence, every word's state leans towards its main subject.
A clause's vector is the sum of its states. Where a document keeps to one subject, a share of its neighbours'
is added, which decides for a vague one.
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Vectors
from engine.encoder.encoder import Encoder
from engine.means import Floats, unit
from engine.text.tokens import ENDS

# In characters. A sentence is cut only into parts of at least the first, and always to about the second.
SHORTEST_CLAUSE, LONGEST_CLAUSE = 14, 200
# A shorter sentence, such as "Hi.", goes with the next. That also bounds the vectors that a text can have.
SHORTEST_SENTENCE = 8
# A document's opening fills one of BERT's rows, with its markers and a short prompt.
OPENING_PIECES, OPENING_CHARACTERS = 124, 1000

_CLAUSE_START = re.compile(
    r"[,;]\s+|[，；]|\n(?![^\S\n]*+[a-zа-я])|\s(?=(?:and|but|also|plus|und|aber|et|mais|y|pero|и|но)\s)"
)
_HAS_CONTENT = re.compile(r"[^\W_]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Clause(NamedTuple):
    """It stands at `start:end` of its document. Its `text` has single spaces."""

    start: int
    end: int
    text: str
    opens_sentence: bool


class Clauses(NamedTuple):
    """The clauses of some documents. Those of document d are `firsts[d]:firsts[d + 1]`.

    A document with no letter or digit has one empty clause. `spans` count in the clause's own document.
    """

    texts: list[str]
    spans: NDArray[np.int32]
    firsts: NDArray[np.int64]
    sentences: NDArray[np.int64]  # the number of each one's sentence, among those of all documents

    @classmethod
    def of(cls, documents: list[str]) -> Self:
        return cls._joined([list(clauses_of(document)) for document in documents])

    @classmethod
    def openings(cls, documents: list[str], encoder: Encoder) -> Self:
        """One clause for each document, which spans it all but has only its opening as its text."""
        return cls._joined([list(opening_of(document, encoder)) for document in documents])

    @classmethod
    def _joined(cls, by_document: list[list[Clause]]) -> Self:
        found = [clauses or [Clause(0, 0, "", True)] for clauses in by_document]
        every = [*chain.from_iterable(found)]
        return cls(
            [clause.text for clause in every],
            np.array([(clause.start, clause.end) for clause in every], np.int32).reshape(-1, 2),
            np.cumsum([0, *map(len, found)]),
            np.cumsum([clause.opens_sentence for clause in every], dtype=np.int64),
        )

    def holding(self, documents: NDArray[np.int64], starts: NDArray[np.int64]) -> NDArray[np.int32]:
        """The clause of each token, from its document and the character that it starts at."""
        owners = np.repeat(np.arange(len(self.firsts) - 1), np.diff(self.firsts))
        before = (owners << 32 | self.spans[:, 0]).searchsorted(documents << 32 | starts, "right") - 1
        return np.maximum(before, self.firsts[documents]).astype(np.int32)

    def with_subjects(self, has_own: NDArray[np.bool_]) -> NDArray[np.int32]:
        """For each clause, the one that names its subject: in "the bed was soft, and very clean", the first.

        That is itself if it `has_own`, and otherwise the last in its sentence before it that has, or the
        first after it. In a sentence that names no subject, it is itself.
        """
        numbers = np.arange(len(has_own), dtype=np.int32)
        before = np.maximum.accumulate(np.where(has_own, numbers, 0))
        after = np.minimum.accumulate(np.where(has_own, numbers, len(numbers) - 1)[::-1])[::-1]
        for named in (after, before):
            numbers = np.where(has_own[named] & (self.sentences[named] == self.sentences), named, numbers)
        return numbers

    def vectors(self, sums: Floats, rows: NDArray[np.int32], neighbour_share: float) -> Vectors:
        """From the clauses' summed states and each token's clause. Each takes in some of its neighbours."""
        opens_document = np.isin(np.arange(1, len(sums)), self.firsts)
        shares = np.where(opens_document, 0, np.float32(neighbour_share))[:, None]
        mixed = sums.copy()
        mixed[1:] += shares * sums[:-1]
        mixed[:-1] += shares * sums[1:]
        return Vectors(unit(mixed), rows, unit(self.by_document(sums)))

    def by_document(self, values: Floats) -> Floats:
        """The sum of a value of the clauses over each document."""
        return np.add.reduceat(values, self.firsts[:-1]) if len(values) else values


def summed_states(encoder: Encoder, clauses: list[str]) -> Floats:
    """The encoder's summed states for each clause. Copies are encoded once."""
    numbers: dict[str, int] = {}
    order = [numbers.setdefault(clause, len(numbers)) for clause in clauses]
    return encoder.summed_states(list(numbers))[order]


def text_vectors(encoder: Encoder, texts: list[str]) -> Floats:
    """The vector that each text would have as a document."""
    clauses = Clauses.of(texts)
    return unit(clauses.by_document(summed_states(encoder, clauses.texts)))


def clauses_of(text: str) -> Iterator[Clause]:
    """Each clause that has a letter or a digit."""
    text = _SURROGATE.sub(" ", text)
    starts = [0]
    for found in ENDS["sentence"].finditer(text):
        if found.end() >= starts[-1] + SHORTEST_SENTENCE:
            starts.append(found.end())
    for sentence in pairwise([*starts, len(text)]):
        spans = (span for span in pairwise(_edges(text, *sentence)) if _HAS_CONTENT.search(text, *span))
        for number, (start, end) in enumerate(spans):
            clause = text[start:end]
            first, last = end - len(clause.lstrip()), start + len(clause.rstrip())
            yield Clause(first, last, " ".join(clause.split()), opens_sentence=number == 0)


def opening_of(text: str, encoder: Encoder) -> Iterator[Clause]:
    """The whole text as one clause, if its opening has a letter or a digit."""
    words = text.split(maxsplit=OPENING_PIECES)[:OPENING_PIECES]
    start = _SURROGATE.sub(" ", " ".join(words)[:OPENING_CHARACTERS])
    if _HAS_CONTENT.search(start):
        yield Clause(0, len(text), encoder.opening(start, OPENING_PIECES), opens_sentence=True)


def _edges(text: str, start: int, end: int) -> Iterator[int]:
    """A sentence is cut after a comma and before a conjunction, and a long part evenly, at spaces."""
    cuts = [start]
    for found in _CLAUSE_START.finditer(text, start, end):
        if cuts[-1] + SHORTEST_CLAUSE <= found.end() <= end - SHORTEST_CLAUSE:
            cuts.append(found.end())
    for first, last in pairwise([*cuts, end]):
        yield first
        parts = -(-(last - first) // LONGEST_CLAUSE)
        for middle in (first + (last - first) * part // parts for part in range(1, parts)):
            yield max(text.find(" ", middle, middle + SHORTEST_CLAUSE), middle)
    yield end
