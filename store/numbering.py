"""A document's number, which it keeps for life, and its position among those that the corpus has now.

Documents are numbered from 0 as they arrive, and no number is used twice. Whatever is stored goes by numbers.
The engine and the API's arrays go by positions, which have no gaps and hold for one state of the corpus.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False)
class Numbering:
    """The numbers below `end`, less the rising numbers of the documents that were `removed`."""

    end: int
    removed: NDArray[np.int64]

    def __len__(self) -> int:
        return self.end - len(self.removed)

    def numbers(self, positions: ArrayLike) -> NDArray[np.int64]:
        """The numbers of the documents at these positions."""
        wanted = np.asarray(positions, np.int64)
        return wanted + self._gaps.searchsorted(wanted, "right")

    def all(self) -> NDArray[np.int64]:
        """The numbers of all documents."""
        return np.delete(np.arange(self.end), self.removed)

    def positions(self, numbers: ArrayLike) -> NDArray[np.int64]:
        """How many documents stand before each of these numbers, which for a document is its position."""
        wanted = np.minimum(np.asarray(numbers, np.int64), self.end)
        return wanted - self.removed.searchsorted(wanted)

    def holds(self, numbers: ArrayLike) -> NDArray[np.bool_]:
        """Whether each number is that of a document."""
        return self.positions(np.add(numbers, 1)) > self.positions(numbers)

    def removed_between(self, first: int, end: int) -> NDArray[np.int64]:
        """The removed numbers from `first` on and below `end`."""
        return self.removed[slice(*self.removed.searchsorted([first, end]))]

    def changed(self, added: int, removed: ArrayLike) -> Self:
        """With so many further documents, and without those of these numbers."""
        flags = np.zeros(self.end + added, bool)
        flags[self.removed] = flags[np.asarray(removed, np.int64)] = True
        return type(self)(len(flags), np.flatnonzero(flags))

    def packed(self) -> bytes | None:
        """The removed numbers as they are stored: a compressed bit for each number."""
        if not len(self.removed):
            return None
        flags = np.zeros(self.end, bool)
        flags[self.removed] = True
        return zlib.compress(np.packbits(flags).tobytes())

    @cached_property
    def _gaps(self) -> NDArray[np.int64]:
        """How many documents stand before each removed number."""
        return self.removed - np.arange(len(self.removed))


@lru_cache(16)
def unpack(end: int, packed: bytes | None) -> Numbering:
    """The numbering whose `packed` this is."""
    bits = np.frombuffer(zlib.decompress(packed) if packed else b"", np.uint8)
    return Numbering(end, np.flatnonzero(np.unpackbits(bits)))
