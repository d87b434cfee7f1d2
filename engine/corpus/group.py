"""The processes that share one job."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray]


class Group:
    """A group of one. The members of a larger one must all make the same calls, in the same order."""

    rank, size = 0, 1

    @property
    def leads(self) -> bool:
        """Whether this member decides for all, and publishes the result."""
        return self.rank == 0

    def share(self, parts: int) -> range:
        """The numbers of this member's own parts, out of so many."""
        return range(self.rank, parts, self.size)

    def total(self, array: np.ndarray) -> np.ndarray:
        """The sum of all members' arrays, which have one shape."""
        return array

    def maximum(self, array: np.ndarray) -> np.ndarray:
        """The largest of all members' values, in each place of their arrays."""
        return array

    def gather(self, arrays: Mapping[str, np.ndarray]) -> list[Arrays]:
        """Every member's arrays, of any shapes, by rank."""
        return [dict(arrays)]

    def leaders(self, arrays: Mapping[str, np.ndarray]) -> Arrays:
        """The leader's arrays, whatever the others pass."""
        return self.gather(arrays if self.leads else {})[0]

    def agreed(self, value: Any) -> Any:
        """The leader's value, which JSON can hold, whatever the others pass."""
        return json.loads(self.leaders({"json": np.array(json.dumps(value))})["json"].item())


ALONE = Group()
