"""The tags of a corpus that has changed: several pieces, less the removed documents, read as one."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.corpus.group import Arrays
from engine.model.topic_model import TopicModel
from engine.tagging.mentions import Mentions
from engine.tagging.stored_tags import (
    RUN_THETA_VALUES,
    RUN_TOKENS,
    VERSION,
    BestExamples,
    DocumentRun,
    StoredRuns,
    TaggedRun,
    run_files,
)

# The arrays of the index that have an entry for each document.
DOCUMENT_INDEXES = "numbers", "lengths", "fit", "topics", "unanswered"


class JoinedRuns(StoredRuns):
    """The wanted documents of some pieces that one model tagged, with positions that have no gaps.

    `is_wanted` judges documents by their numbers. Each run is what is left of one run of a piece.
    """

    def __init__(
        self,
        pieces: Sequence[StoredRuns],
        is_wanted: Callable[[NDArray[np.int64]], NDArray[np.bool_]],
        model: TopicModel,
    ) -> None:
        self._pieces, self._is_wanted, self._model = pieces, is_wanted, model
        # Where each piece starts among the documents of all, wanted or not.
        self._starts = [*accumulate((len(piece.lengths) for piece in pieces), initial=0)]
        super().__init__(self._joined)

    def run_mentions(self, model: TopicModel, run: int) -> Mentions:
        piece, own_run, wanted = self._source(run)
        mentions = piece.run_mentions(model, own_run)
        documents = mentions["document"] - piece.firsts[own_run]
        mentions = mentions[wanted[documents]]
        mentions["document"] = (self.firsts[run] + wanted.cumsum() - 1)[documents[wanted[documents]]]
        return mentions

    def best_example(self, word: int, topic: int, topics: int) -> tuple[int, int] | None:
        found, wanted = [], self._index["wanted"]
        for piece, start in zip(self._pieces, self._starts, strict=False):
            if (best := piece.best_example(word, topic, topics)) and wanted[start + best[1]]:
                found.append((best[0], int(np.count_nonzero(wanted[: start + best[1]]))))
        return max(found, default=None)

    def as_one_piece(self) -> Iterator[tuple[str, Arrays]]:
        """What to store for a piece with just these documents, in which small runs are joined."""
        examples, firsts = BestExamples(self._model), []
        for number, runs in enumerate(self._full_runs()):
            tagged = self._tagged_run(number, runs)
            firsts.append(tagged.run.first)
            examples.note(tagged)
            yield from run_files(tagged)
        index = {name: self._index[name] for name in ("version", "has_vectors", *DOCUMENT_INDEXES)}
        yield "examples", examples.to_arrays()
        yield "index", index | {"firsts": np.array([*firsts, len(self.lengths)])}

    def _full_runs(self) -> Iterator[range]:
        """Consecutive runs that together are no larger than one run may be."""
        tokens = np.append(0, self.lengths.cumsum(dtype=np.int64))[self.firsts]
        values, first = self.firsts * len(self._model.keywords), 0
        for run in self.runs[1:]:
            if (
                tokens[run + 1] - tokens[first] > RUN_TOKENS
                or values[run + 1] - values[first] > RUN_THETA_VALUES
            ):
                yield range(first, run)
                first = run
        yield range(first, len(self.runs))

    def _tagged_run(self, number: int, runs: range) -> TaggedRun:
        def whole(group: str, name: str) -> NDArray:
            return np.concatenate([self._group(f"{group}/{run}")[name] for run in runs])

        corpus = Corpus.joined([self._corpus(run, bool(self._model.encoder)) for run in runs])
        return TaggedRun(
            DocumentRun(number, int(self.firsts[runs[0]]), corpus),
            whole("tags", "topics"),
            whole("tags", "p"),
            whole("mean", "theta"),
            whole("geometric", "theta"),
            np.concatenate([self.run_mentions(self._model, run) for run in runs]),
        )

    def _source(self, run: int) -> tuple[StoredRuns, int, NDArray[np.bool_]]:
        """The piece that a run is from, its number there, and which of its documents there are wanted."""
        number, own_run = self._index["sources"][run].tolist()
        piece = self._pieces[number]
        first, end = self._starts[number] + piece.firsts[own_run : own_run + 2]
        return piece, own_run, self._index["wanted"][first:end]

    def _group(self, name: str) -> Arrays:
        """A whole run is kept by its piece, which outlasts the corpus's next change."""
        if name != "index":
            group, run = name.split("/")
            piece, own_run, wanted = self._source(int(run))
            if wanted.all():
                return piece._group(f"{group}/{own_run}")
        return super()._group(name)

    def _known_words(self, run: int) -> Corpus:
        piece, own_run, wanted = self._source(run)
        return piece._known_words(own_run) if wanted.all() else super()._known_words(run)

    def _joined(self, name: str) -> Arrays:
        """A group of arrays, as if the wanted documents had been tagged alone."""
        if name == "index":
            return self._joined_index()
        group, run = name.split("/")
        piece, own_run, wanted = self._source(int(run))
        arrays, offsets = piece._read(f"{group}/{own_run}"), piece._offsets(own_run)
        tokens = np.repeat(wanted, np.diff(offsets))
        if group == "tags":
            corpus = Corpus.from_arrays(arrays | {"offsets": offsets}).select(np.flatnonzero(wanted))
            return {"topics": arrays["topics"][tokens], "p": arrays["p"][tokens]} | corpus.to_arrays()
        if group == "clauses":
            return arrays | {"rows": arrays["rows"][tokens]}
        return {key: rows[wanted] for key, rows in arrays.items()}

    def _joined_index(self) -> Arrays:
        columns, flags, sources, sizes = [], [], [], []
        for number, piece in enumerate(self._pieces):
            flags.append(wanted := self._is_wanted(piece.numbers))
            columns.append(
                [
                    each[wanted]
                    for each in (piece.numbers, piece.lengths, *piece.fits(self._model), piece.unanswered())
                ]
            )
            for run, (first, end) in enumerate(pairwise(piece.firsts.tolist())):
                if size := int(wanted[first:end].sum()):
                    sources.append((number, run))
                    sizes.append(size)
        # With no document there is one empty run, whose arrays still have their widths and types.
        return dict(zip(DOCUMENT_INDEXES, map(np.concatenate, zip(*columns, strict=True)), strict=True)) | {
            "version": np.array(VERSION),
            "has_vectors": np.array(bool(self._model.encoder)),
            "firsts": np.cumsum([0, *(sizes or [0])]),
            "sources": np.array(sources or [(0, 0)]),
            "wanted": np.concatenate(flags),
        }
