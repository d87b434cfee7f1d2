"""A corpus as the engine sees it: one flat array of word ids, and where documents start."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

PASSAGE = 200
# A corpus's optional arrays that have a row for each token, and those with a row for each document.
TOKEN_ARRAYS = "places", "repeated", "clause_spans", "clause_sentiments"
DOCUMENT_ARRAYS = "unknown", "characters", "sentiments", "unanswered", "margins"


class Vectors(NamedTuple):
    """What a sentence encoder made of a corpus. Token i stands in the clause `clauses[rows[i]]`."""

    clauses: NDArray[np.float32]
    rows: NDArray[np.int32]
    documents: NDArray[np.float32]  # zeros for a document with no letter or digit

    @classmethod
    def joined(cls, parts: Sequence[Any]) -> Self:
        """The vectors of several corpora, one after another."""
        clauses, rows, documents = zip(*parts, strict=True)
        firsts = accumulate(map(len, clauses), initial=0)
        shifted = [own + first for own, first in zip(rows, firsts, strict=False)]
        return cls(np.concatenate(clauses), np.concatenate(shifted), np.concatenate(documents))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """The vectors that `to_arrays` gave."""
        clauses, rows, documents = (arrays[name] for name in cls._fields)
        return cls(clauses.astype(np.float32), rows, documents.astype(np.float32))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """In half precision, and without the clauses that no token stands in."""
        used, rows = np.unique(self.rows, return_inverse=True)
        return {
            "clauses": self.clauses[used].astype(np.float16),
            "rows": rows.astype(np.int32),
            "documents": self.documents.astype(np.float16),
        }


@dataclass(frozen=True)
class Corpus:
    """Document d is `words[offsets[d]:offsets[d + 1]]`; removed words take no place.

    `borders` are the further positions, in order, that no context may cross: the starts of
    paragraphs or sentences. `unknown` counts each document's words that the vocabulary lacks.
    `places` says where the tokens stand in their texts, as `engine.text.packed_offsets` packs it.
    `repeated` marks the tokens that are left out of training because the corpus has said them before.
    `characters` is the length of each document's text. `unanswered` marks the non-answers, such as `n/a`.
    `margins` has the characters of wrapping before each document's message, and those after it.

    Where topics are found from clauses, `clause_spans` has the start and end of each token's clause in its
    text. Where sentiment is read, `clause_sentiments` has that of each token's clause, and `sentiments` that
    of each whole document.
    """

    words: NDArray[np.int32]
    offsets: NDArray[np.int64]
    borders: NDArray[np.int64] | None = None
    unknown: NDArray[np.int32] | None = None
    vectors: Vectors | None = None
    places: NDArray[np.uint32] | None = None
    repeated: NDArray[np.bool_] | None = None
    characters: NDArray[np.int32] | None = None
    clause_spans: NDArray[np.int32] | None = None
    clause_sentiments: NDArray[np.float32] | None = None
    sentiments: NDArray[np.float32] | None = None
    unanswered: NDArray[np.bool_] | None = None
    margins: NDArray[np.int32] | None = None

    @classmethod
    def of(cls, documents: list[ArrayLike]) -> Self:
        """The corpus of these lists of word ids."""
        parts = [np.asarray(document, np.int32) for document in documents]
        words = np.concatenate([np.empty(0, np.int32), *parts])
        return cls(words, np.cumsum([0, *map(len, parts)], dtype=np.int64))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The documents of one or more corpora that were read alike, one after another."""
        if len(parts) == 1:
            return parts[0]
        starts = list(accumulate((len(part.words) for part in parts), initial=0))

        def whole(name: str, shifted: bool = False) -> Any:
            arrays = [getattr(part, name) for part in parts]
            if any(array is None for array in arrays):
                return None
            return np.concatenate(list(map(np.add, arrays, starts)) if shifted else arrays)

        offsets = np.concatenate([[0], *(part.lengths for part in parts)]).cumsum()
        vectors = Vectors.joined([part.vectors for part in parts]) if parts[0].vectors else None
        optional = {name: whole(name) for name in (*TOKEN_ARRAYS, *DOCUMENT_ARRAYS)}
        return cls(whole("words"), offsets, whole("borders", shifted=True), vectors=vectors, **optional)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """The corpus that `to_arrays` gave, less any optional arrays that are missing."""
        vectors = Vectors.from_arrays(arrays) if "rows" in arrays else None
        own: dict[str, Any] = {each.name: arrays.get(each.name) for each in fields(cls)}
        return replace(cls(**own), vectors=vectors)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Its arrays by name."""
        arrays = vars(self) | {"vectors": None} | (self.vectors.to_arrays() if self.vectors else {})
        return {name: array for name, array in arrays.items() if array is not None}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The number of tokens in each document."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def non_answers(self) -> NDArray[np.bool_]:
        """`unanswered`, also where that was not read."""
        return np.zeros(len(self), bool) if self.unanswered is None else self.unanswered

    @property
    def token_documents(self) -> NDArray[np.int64]:
        """The document of each token."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def select(self, documents: ArrayLike) -> Self:
        """The corpus of the documents with these indexes, in this order."""
        chosen = np.asarray(documents, np.int64)
        starts, lengths = self.offsets[chosen], self.lengths[chosen]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        borders = None if self.borders is None else np.flatnonzero(np.isin(positions, self.borders))
        return self._part(positions, chosen, offsets, borders)

    def keep(self, tokens: NDArray[np.bool_]) -> Self:
        """The same documents with only the marked tokens."""
        before = np.concatenate([[0], np.cumsum(tokens)])
        borders = None if self.borders is None else before[self.borders]
        return self._part(tokens, slice(None), before[self.offsets], borders)

    def without_repeats(self) -> Self:
        """The same documents with only the tokens that training sees."""
        return self if self.repeated is None else replace(self, repeated=None).keep(~self.repeated)

    def shuffled_unless(self, ordered: bool) -> Self:
        """The corpus as training and measures see it. Bags of words get a fixed random order.

        A bag lists a word's tokens together, so any passage cut from it would hold only a few words.
        """
        if ordered or self.vectors:
            return self
        random, words = np.random.default_rng(0), self.words.copy()
        for start, end in pairwise(self.offsets.tolist()):
            random.shuffle(words[start:end])
        return type(self)(words, self.offsets, unknown=self.unknown, characters=self.characters)

    def slice(self, first: int, last: int) -> Self:
        """Documents `first` to `last`, exclusive, without copying the tokens."""
        start, end = self.offsets[first], self.offsets[last]
        borders = self.borders
        if borders is not None:
            borders = borders[np.searchsorted(borders, start) : np.searchsorted(borders, end)] - start
        return self._part(
            slice(start, end), slice(first, last), self.offsets[first : last + 1] - start, borders
        )

    def recut(self, offsets: NDArray[np.int64]) -> Self:
        """The same tokens as other documents, which have no vectors or unknown words of their own."""
        vectors = self.vectors
        if vectors:
            vectors = vectors._replace(documents=np.broadcast_to(np.float32(0), (len(offsets) - 1, 1)))
        return type(self)(self.words, offsets, self.borders, None, vectors)

    def with_clauses_of(self, other: Self) -> Self:
        """The corpus with what was read from the clauses of another, which has the same tokens.

        With no vector to tell a clause's own subject, its context has to, and so stops at the clause's ends.
        """
        read = "vectors", "clause_spans", "clause_sentiments", "sentiments"
        corpus = replace(self, **{name: getattr(other, name) for name in read})
        return (
            corpus
            if corpus.vectors or corpus.clause_spans is None
            else replace(corpus, borders=corpus._clause_starts())
        )

    def units(self) -> tuple[Self, NDArray[np.int64]]:
        """The texts that are taken to have one subject each, as a corpus, and the document of each.

        They are the clauses, if the corpus has them, and otherwise the documents. A document with no token
        stays whole.
        """
        if self.clause_spans is None:
            return self, np.arange(len(self))
        offsets = np.sort(np.append(self.offsets, self._clause_starts()))
        is_empty, is_empty_document = np.diff(offsets) == 0, self.lengths == 0
        documents = self.offsets.searchsorted(offsets[:-1], "right") - 1
        documents[is_empty] = np.flatnonzero(is_empty_document)
        vectors = self.vectors
        if vectors:
            own = vectors.documents[documents]
            own[~is_empty] = vectors.clauses[vectors.rows[offsets[:-1][~is_empty]]]
            vectors = vectors._replace(documents=own)
        unknown = None if self.unknown is None else self.unknown[documents] * is_empty
        return type(self)(self.words, offsets, None, unknown, vectors), documents

    def batches(self, tokens: int, documents: int = 1 << 14) -> Iterator[Self]:
        """Runs of whole documents within both sizes; a longer document comes alone."""
        first = 0
        while first < len(self):
            fitting = int(np.searchsorted(self.offsets, self.offsets[first] + tokens, side="right")) - 1
            last = min(max(fitting, first + 1), first + documents)
            yield self.slice(first, last)
            first = last

    def _clause_starts(self) -> NDArray[np.int64]:
        """The tokens that start a clause but no document."""
        assert self.clause_spans is not None
        return np.setdiff1d(1 + np.flatnonzero(np.diff(self.clause_spans[:, 0])), self.offsets)

    def _part(self, tokens: Any, documents: Any, offsets: NDArray[np.int64], borders: NDArray | None) -> Self:
        vectors = self.vectors
        if vectors:
            vectors = Vectors(vectors.clauses, vectors.rows[tokens], vectors.documents[documents])
        optional = {
            name: array[rows]
            for names, rows in ((TOKEN_ARRAYS, tokens), (DOCUMENT_ARRAYS, documents))
            for name in names
            if (array := getattr(self, name)) is not None
        }
        return type(self)(self.words[tokens], offsets, borders, vectors=vectors, **optional)


def passages(corpus: Corpus, size: int = PASSAGE) -> Corpus:
    """The same tokens, with each document cut evenly into runs of about `size`."""
    lengths = corpus.lengths
    parts = np.maximum(np.round(lengths / size), lengths > 0).astype(np.int64)
    number = np.arange(parts.sum()) - np.repeat(np.cumsum(parts) - parts, parts)
    owners = np.repeat(np.arange(len(corpus)), parts)
    starts = corpus.offsets[owners] + number * lengths[owners] // parts[owners]
    return corpus.recut(np.append(starts, len(corpus.words)))


def bags_of(sample: Corpus, words: int) -> sparse.csr_array:
    """Documents × words counts."""
    # One sort of all the tokens is several times faster than SciPy's sum_duplicates.
    cells, counts = np.unique(sample.token_documents * words + sample.words, return_counts=True)
    starts = np.searchsorted(cells, np.arange(len(sample) + 1) * words)
    indexes = (cells % words).astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array((counts.astype(np.float32), *indexes), (len(sample), words))
