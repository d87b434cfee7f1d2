"""The corpus that a stored tagging holds: its words and any vectors. `chunks` describes the arrays."""

from collections.abc import Callable

import numpy as np

from engine.corpus import Corpus
from engine.errors import check_version
from engine.group import Arrays
from engine.tagging.chunks import VERSION


class StoredRuns:
    """`read` gives a group of arrays by its name."""

    def __init__(self, read: Callable[[str], Arrays]) -> None:
        index = read("index")
        check_version("The stored tagging", int(index["version"]), VERSION)
        self._read, self._firsts, self._lengths = read, index["firsts"], index["lengths"]
        self._has_vectors = bool(index.get("has_vectors"))

    def spread(self, most_runs: int | None = None) -> Corpus:
        """The whole corpus, or so many runs from all over it."""
        count = len(self._firsts) - 1
        runs = range(0, count, -(-count // (most_runs or count)))
        return Corpus.joined([self._run(run, self._has_vectors) for run in runs])

    def documents(self, positions: range, with_vectors: bool) -> Corpus:
        """The documents at these consecutive positions."""
        first_run, last_run = self._firsts.searchsorted([positions[0], positions[-1]], "right") - 1
        runs = Corpus.joined([self._run(run, with_vectors) for run in range(first_run, last_run + 1)])
        return runs.slice(positions.start - self._firsts[first_run], positions.stop - self._firsts[first_run])

    def _run(self, run: int, with_vectors: bool) -> Corpus:
        lengths = self._lengths[self._firsts[run] : self._firsts[run + 1]]
        arrays = self._read(f"tags/{run}") | {"offsets": np.append(0, lengths.cumsum(dtype=np.int64))}
        if with_vectors:
            arrays |= self._read(f"clauses/{run}") | self._read(f"vectors/{run}")
        return Corpus.from_arrays(arrays)
