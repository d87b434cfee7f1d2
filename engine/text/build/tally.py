"""Counts of distinct strings, which add up alike however the corpus was divided.

The strings are kept in two arrays, which Arrow hashes six times faster than a dict, and without the GIL.
Arrow is imported at first use, since serving has none for it. Its arrays are made from buffers, because
`pyarrow.array` looks for pandas, which is slow to import and slow to miss.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.corpus.group import Arrays, Group

Ids = NDArray[np.int32]


@dataclass(frozen=True)
class Strings:
    """String i is `data[offsets[i]:offsets[i + 1]]`, in UTF-8."""

    offsets: NDArray[np.int32]
    data: NDArray[np.uint8]

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        return cls.between("".join(strings), np.append(0, lengths.cumsum()))

    @classmethod
    def between(cls, text: str, edges: NDArray[np.integer]) -> Self:
        """The stretches of a text from each edge to the next."""
        data = np.frombuffer(text.encode(errors="replace"), np.uint8)
        if len(data) > len(text):
            continuations = (data.view(np.int8) < -0x40).nonzero()[0]
            if len(continuations) < len(edges):
                next_characters = continuations - np.arange(len(continuations))
                edges = edges + next_characters.searchsorted(edges, side="right")
            else:
                edges = np.append(data.view(np.int8) >= -0x40, True).nonzero()[0].take(edges)
        return cls(edges.astype(np.int32, copy=False), data)

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        starts = np.cumsum([0, *(len(each.data) for each in several)], dtype=np.int32)
        offsets = [each.offsets[1:] + start for each, start in zip(several, starts, strict=False)]
        return cls(np.concatenate([starts[:1], *offsets]), np.concatenate([each.data for each in several]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def tolist(self) -> list[str]:
        return self._to_arrow().to_pylist()

    def take(self, indexes: NDArray[np.integer]) -> Self:
        import pyarrow as pa

        buffer = pa.py_buffer(np.ascontiguousarray(indexes, np.int64))
        chosen = pa.Array.from_buffers(pa.int64(), len(indexes), [None, buffer])
        return self._from_arrow(self._to_arrow().take(chosen))

    def numbered(self) -> tuple[Self, Ids]:
        """The distinct strings as they first occur, and the number of each string among them."""
        coded = self._to_arrow().dictionary_encode()
        return self._from_arrow(coded.dictionary), np.asarray(np.from_dlpack(coded.indices), np.int32)

    def indexes_in(self, distinct: Self) -> Ids:
        """Each string's index among some distinct ones, or -1."""
        numbers = self.joined([distinct, self]).numbered()[1][len(distinct) :]
        return np.where(numbers < len(distinct), numbers, np.int32(-1))

    def start_with(self, character: str) -> NDArray[np.bool_]:
        """Whether each starts with this ASCII character. None may be empty."""
        return self.data.take(self.offsets[:-1]) == ord(character)

    def checksums(self) -> NDArray[np.uint32]:
        """The sum of each string's bytes. Unlike `hash`, it is the same in every process."""
        return np.diff(np.append(np.uint32(0), self.data.cumsum(dtype=np.uint32)).take(self.offsets))

    def _to_arrow(self) -> Any:
        import pyarrow as pa

        buffers = (pa.py_buffer(np.ascontiguousarray(array)) for array in (self.offsets, self.data))
        return pa.StringArray.from_buffers(len(self), *buffers)

    @classmethod
    def _from_arrow(cls, array: Any) -> Self:
        _, offsets, data = array.buffers()
        offsets = np.frombuffer(offsets, np.int32, len(array) + 1)
        return cls(offsets, np.frombuffer(data, np.uint8, offsets[-1]))


def release_memory() -> None:
    """Arrow keeps the memory that it has freed, which nothing else could use."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()


# These columns keep their least value, and any other is a count. `first` says where a string first occurs,
# as its part's number << 32 | its place in the part. It breaks ties.
_LEAST = ("first", "word")
NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Tally:
    """Each column has a number for each of the `names`."""

    names: Strings
    columns: Arrays

    @classmethod
    def merged(cls, tallies: Sequence[Self]) -> Self:
        """The sum of one or more tallies that have the same columns."""
        return tallies[0] if len(tallies) == 1 else cls.merged_with_rows(tallies)[0]

    @classmethod
    def merged_with_rows(cls, tallies: Sequence[Self]) -> tuple[Self, list[Ids]]:
        """Their sum, and for each of them the rows that its names have there."""
        names, rows = Strings.joined([tally.names for tally in tallies]).numbered()
        columns = {}
        for column in tallies[0].columns:
            combine, start = (np.minimum, NEVER) if column in _LEAST else (np.add, 0)
            columns[column] = np.full(len(names), start, np.int64)
            combine.at(columns[column], rows, np.concatenate([t[column] for t in tallies], dtype=np.int64))
        return cls(names, columns), np.split(rows, [*accumulate(map(len, tallies[:-1]))])

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        columns = dict(arrays)
        return cls(Strings(columns.pop("offsets"), columns.pop("data")), columns)

    def to_arrays(self) -> Arrays:
        """Its arrays by name, each column in the narrowest type that holds it."""
        types = {name: np.min_scalar_type(column.max(initial=0)) for name, column in self.columns.items()}
        return vars(self.names) | {name: self[name].astype(narrow) for name, narrow in types.items()}

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, column: str) -> NDArray[np.int64]:
        return self.columns[column].astype(np.int64, copy=False)

    def take(self, rows: NDArray[np.integer]) -> Self:
        return type(self)(self.names.take(rows), {name: own.take(rows) for name, own in self.columns.items()})

    def with_column(self, name: str, column: NDArray) -> Self:
        return type(self)(self.names, self.columns | {name: column})

    def of_all(self, group: Group) -> Self:
        """The sum of all members' tallies."""
        if group.size == 1:
            return self
        return self.merged([*map(self.from_arrays, group.gather(self.to_arrays()))])
