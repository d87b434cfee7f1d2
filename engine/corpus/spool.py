"""An encoded corpus that waits on disk, so that memory does not grow with it."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.corpus.group import ALONE, Arrays, Group

# The most that a sample holds. A document's vectors take as much memory as a thousand tokens.
SAMPLE_TOKENS, SAMPLE_DOCUMENTS, SAMPLE_DOCUMENTS_WITH_VECTORS = 3_000_000, 200_000, 30_000
# Long documents are sampled in runs of this many tokens, so that a few books do not fill a sample.
EXCERPT = 1000
# Multiples of an irrational number spread evenly modulo 1, and never fall in step with a corpus's order.
DOCUMENT_STEP, EXCERPT_STEP = (5**0.5 - 1) / 2, 2**0.5 - 1


class Sample(NamedTuple):
    corpus: Corpus
    documents: NDArray[np.integer]
    """Where each of its documents stands in the whole corpus."""


class SpooledCorpus:
    """`count` parts in all, of which each member of the group holds its `own`, given with their numbers.

    The sizes, `word_counts` and `sample` are of the whole corpus, so all members must ask for them together.
    """

    def __init__(self, own: Iterable[tuple[int, Corpus]], count: int | None, group: Group = ALONE) -> None:
        self.group, self._spool, own_sizes = group, Spool(), {}
        for number, part in own:
            self._spool.write(number, part.to_arrays())
            own_sizes[number] = len(part), len(part.words), part.vectors is not None
        self.count = len(own_sizes) if count is None else count
        sizes = np.array([own_sizes.get(number, (0, 0, 0)) for number in range(self.count)], np.int64)
        documents, self.part_tokens, has_vectors = group.total(sizes.reshape(-1, 3)).T
        self.firsts = np.append(0, documents.cumsum())  # the position of each part's first document
        self.tokens, self.has_vectors = int(self.part_tokens.sum()), bool(has_vectors.any())

    @classmethod
    def of(cls, corpus: Corpus | Self) -> Self:
        """A corpus in memory as one part; a spooled one as it is."""
        return cls.of_parts([corpus]) if isinstance(corpus, Corpus) else corpus

    @classmethod
    def of_parts(cls, parts: Iterable[Corpus]) -> Self:
        """All the parts of a corpus, for a worker that is alone."""
        return cls(enumerate(parts), None)

    def __len__(self) -> int:
        return int(self.firsts[-1])

    @property
    def numbers(self) -> list[int]:
        """Those of this member's parts."""
        return list(self._spool)

    def part(self, number: int) -> Corpus:
        """One of this member's parts."""
        return Corpus.from_arrays(self._spool.read(number))

    def bare_part(self, number: int) -> Corpus:
        """The same, with only its words and where they are cut."""
        return Corpus.from_arrays(self._spool.read(number, only=("words", "offsets", "borders")))

    def changed(self, change: Callable[[int, Corpus], Corpus]) -> Self:
        """Another spooled corpus, with `change(number, part)` for each part."""
        changed = ((number, change(number, self.part(number))) for number in self.numbers)
        return type(self)(changed, self.count, self.group)

    def runs(self, tokens: int, numbers: Sequence[int] | None = None) -> Iterator[Corpus]:
        """This member's parts, or these of them, joined into runs of at most so many tokens.

        With vectors, a run also has no more documents than a sample.
        """
        waiting: list[int] = []
        documents, most = np.diff(self.firsts), SAMPLE_DOCUMENTS_WITH_VECTORS if self.has_vectors else np.inf
        for number in self.numbers if numbers is None else numbers:
            longer = [*waiting, number]
            if waiting and (self.part_tokens[longer].sum() > tokens or documents[longer].sum() > most):
                yield self._joined(waiting)
                waiting = []
            waiting.append(number)
        if waiting:
            yield self._joined(waiting)

    def word_counts(self, words: int) -> NDArray[np.int64]:
        """How many tokens each of so many words has."""
        counts = np.zeros(words, np.int64)
        for number in self.numbers:
            counts += np.bincount(self.bare_part(number).words, minlength=words)
        return self.group.total(counts)

    def sample(self, times: int = 1, including: Sequence[int] = ()) -> Sample:
        """All of a small corpus; of a large one, evenly spread documents, and any at these positions.

        It is at most so many `times` the usual size, and the same for any group.
        """
        most_documents = SAMPLE_DOCUMENTS_WITH_VECTORS if self.has_vectors else SAMPLE_DOCUMENTS
        share = times * min(SAMPLE_TOKENS / max(self.tokens, 1), most_documents / max(len(self), 1))
        own = [
            _sampled(self.part(number), int(self.firsts[number]), share, including) for number in self.numbers
        ]
        if self.group.size == 1:
            return _in_order(own)
        sent = _in_order(own) if own else None
        gathered = self.group.gather(sent.corpus.to_arrays() | {"positions": sent.documents} if sent else {})
        return _in_order([Sample(Corpus.from_arrays(each), each["positions"]) for each in gathered if each])

    def _joined(self, numbers: list[int]) -> Corpus:
        read = self.part if self.has_vectors else self.bare_part
        return Corpus.joined([read(number) for number in numbers])


def _sampled(part: Corpus, first: int, share: float, including: Sequence[int]) -> Sample:
    """About this share of a part's excerpts. Those of one document are joined."""
    if share >= 1:
        return Sample(part, first + np.arange(len(part)))
    excerpts = np.maximum(-(-part.lengths // EXCERPT), 1)
    owners = np.repeat(np.arange(len(part)), excerpts)
    numbers = np.arange(len(owners)) - (excerpts.cumsum() - excerpts)[owners]
    is_chosen = ((first + owners) * DOCUMENT_STEP + numbers * EXCERPT_STEP) % 1 < share
    is_chosen |= np.isin(first + owners, including)
    documents = np.unique(owners[is_chosen])
    is_near = np.isin(owners, documents)
    lengths = np.minimum(part.lengths[owners] - numbers * EXCERPT, EXCERPT)
    whole = part.select(documents)
    chosen = whole.keep(np.repeat(is_chosen[is_near], lengths[is_near]))
    if whole.unknown is not None:
        kept = (chosen.lengths + 1) / (whole.lengths + 1)
        chosen = replace(chosen, unknown=(whole.unknown * kept).round().astype(np.int32))
    # Through its arrays, so that it does not keep all the part's clauses alive.
    return Sample(Corpus.from_arrays(chosen.to_arrays()), first + documents)


def _in_order(samples: list[Sample]) -> Sample:
    corpus = Corpus.joined([each.corpus for each in samples])
    positions = np.concatenate([each.documents for each in samples])
    if (np.diff(positions) > 0).all():
        return Sample(corpus, positions)
    order = positions.argsort()
    return Sample(corpus.select(order), positions[order])


class Spool:
    """Numbered groups of arrays in a temporary file, which has no name and so goes with its process."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[int, dict[str, tuple[int, np.dtype, tuple[int, ...]]]] = {}
        weakref.finalize(self, self._file.close)

    def __iter__(self) -> Iterator[int]:
        return iter(self._places)

    def write(self, number: int, arrays: Mapping[str, np.ndarray]) -> None:
        """Add these arrays to the group with this number. Only one thread may write."""
        places = self._places.setdefault(number, {})
        for name, array in arrays.items():
            places[name] = self._file.tell(), array.dtype, array.shape
            self._file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        self._file.flush()

    def read(self, number: int, only: Sequence[str] | None = None) -> Arrays:
        """A group's arrays, or those of them that have these names."""
        arrays = {}
        for name, (offset, dtype, shape) in self._places[number].items():
            if only is None or name in only:
                arrays[name] = np.empty(shape, dtype)
                os.preadv(self._file.fileno(), [arrays[name].reshape(-1).view(np.uint8).data], offset)
        return arrays
