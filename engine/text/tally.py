"""Counts of distinct strings, which add up alike however the corpus was divided."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.corpus.group import Arrays, Group
from engine.text.strings import Ids, Strings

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
