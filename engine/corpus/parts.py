"""A corpus in parts, so that only a few are in memory at a time, and each worker can take its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

# A part has about this many characters, but fewer in a small corpus, which would not share out evenly.
PART_CHARACTERS = 4 << 20
LEAST_PARTS, LEAST_DOCUMENTS, MOST_DOCUMENTS = 16, 1000, 20_000


@dataclass(frozen=True)
class TextParts:
    """`at` gives the texts or tokens at some positions, in order. The cut depends on the corpus alone.

    Without the documents' `lengths`, they are taken to be equally long.
    """

    documents: int
    characters: int
    at: Callable[[range], Iterable[str | list[str]]]
    lengths: np.ndarray | None = None

    @classmethod
    def of(cls, texts: Iterable[str | list[str]]) -> Self:
        """Texts that are in memory."""
        listed: Sequence[str | list[str]] = list(texts)
        characters = sum(len(text) if isinstance(text, str) else sum(map(len, text)) for text in listed)
        return cls(len(listed), characters, lambda positions: map(listed.__getitem__, positions))

    def __len__(self) -> int:
        return len(self._firsts) - 1

    def positions(self, part: int) -> range:
        """Those of a part's documents."""
        return range(self._firsts[part], self._firsts[part + 1])

    def read(self, part: int) -> Iterable[str | list[str]]:
        """A part's texts."""
        return self.at(self.positions(part))

    @cached_property
    def _firsts(self) -> list[int]:
        """Where each part starts, and the last one ends."""
        most = min(max(-(-self.documents // LEAST_PARTS), LEAST_DOCUMENTS), MOST_DOCUMENTS)
        mean = self.characters / max(self.documents, 1)
        firsts = [0]
        while (first := firsts[-1]) < self.documents:
            lengths = np.full(most, mean) if self.lengths is None else self.lengths[first : first + most]
            fitting = int(lengths.cumsum().searchsorted(PART_CHARACTERS)) + 1
            firsts.append(min(first + min(fitting, most), self.documents))
        return firsts
