"""A mapping from a model's topics to new ones. Reordering, merging, splitting and removing are all one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.means import Floats, ratio


@dataclass(frozen=True)
class Regrouping:
    """New topic k is made of the old topics `sources[k]`, the main one first.

    An old topic that several new ones name is shared evenly, and one that none names is dropped.
    """

    sources: Sequence[Sequence[int]]

    def shares(self, old_topics: int) -> Floats:
        """Old × new: the part of each old topic that goes to each new one."""
        shares = np.zeros((old_topics, len(self.sources)), np.float32)
        for new, sources in enumerate(self.sources):
            shares[list(sources), new] = 1
        return np.nan_to_num(ratio(shares, shares.sum(1, keepdims=True)))

    def inherited(self, values: np.ndarray, missing: float) -> np.ndarray:
        """For each new topic, the row of its main source, or `missing` if it has none."""
        padded = np.concatenate([values, np.full_like(values[:1], missing)])
        return padded[[sources[0] if sources else -1 for sources in self.sources]]

    def indexes(self, old_topics: Iterable[int]) -> list[int]:
        """The new topics whose main sources these are, in the same order."""
        return [new for old in old_topics for new, sources in enumerate(self.sources) if old in sources[:1]]
