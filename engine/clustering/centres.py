"""Topics in a sentence encoder's space: each is a group of small clusters of its documents."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.means import Floats, Integers, members, ratio, unit

# q_t ∝ (Σ_{k ∈ t} size_k · exp(CONCENTRATION · cos(e, c_k)))^POWER
CONCENTRATION, POWER = 15, 2
# No topic's q is under this share of the largest, so that words can still decide.
LEAST_WEIGHT = 1e-4
# A cluster's tightness is drawn towards the usual one, as if by this many documents.
USUAL_TIGHTNESS, PRIOR_DOCUMENTS = 0.7, 3
TIGHTNESS_WEIGHT = 0.5
ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Centres:
    """Cluster k has `sizes[k]` documents, whose centred vectors add up to `sums[k]`, in topic `owners[k]`."""

    mean: NDArray[np.float32]
    sums: NDArray[np.float32]
    sizes: NDArray[np.float32]
    owners: NDArray[np.int32]

    @classmethod
    def of(cls, mean: Floats, vectors: Floats, clusters: Integers, owners: Integers) -> Self:
        """From documents' vectors, the cluster of each, and each cluster's topic."""
        none = np.zeros((len(owners), len(mean)), np.float32)
        return cls(mean, none, none[:, 0], owners.astype(np.int32)).adding(vectors, clusters)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Those that `to_arrays` put among these arrays."""
        return cls(*(arrays[f"centre_{each.name}"] for each in fields(cls)))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {f"centre_{each.name}": getattr(self, each.name) for each in fields(self)}

    @cached_property
    def directions(self) -> NDArray[np.float32]:
        return unit(self.sums)

    def centred(self, vectors: Floats) -> NDArray[np.float32]:
        """An encoder's vectors less the corpus's mean, at unit length; zeros stay zeros."""
        return unit(vectors - self.mean) * vectors.any(axis=1, keepdims=True)

    def adding(self, vectors: Floats, clusters: Integers, memory: float = 1.0) -> Self:
        """With more documents in these clusters; the earlier ones count `memory` times."""
        holds = members(clusters, len(self.owners))
        sums, sizes = memory * self.sums + holds @ self.centred(vectors), memory * self.sizes + holds.sum(1)
        return replace(self, sums=sums, sizes=sizes)

    def with_sums(self, sums: Floats) -> Self:
        """Other clusters about the same mean, of which only the directions matter."""
        count = len(sums)
        return type(self)(
            self.mean, sums.astype(np.float32), np.ones(count, np.float32), np.zeros(count, np.int32)
        )

    def only(self, clusters: NDArray) -> Self:
        """With just these clusters, by a mask or by their numbers."""
        return type(self)(self.mean, self.sums[clusters], self.sizes[clusters], self.owners[clusters])

    def nearest(self, vectors: Floats) -> Integers:
        """Each vector's nearest cluster."""
        return np.concatenate([self._cosines(part).argmax(1) for part in _parts(vectors)])

    def topic_weights(self, vectors: Floats, topics: int) -> NDArray[np.float32]:
        """q_t for each vector, with 1 for its likeliest topic."""
        weights = np.concatenate(
            [np.exp(CONCENTRATION * self._cosines(part)) @ self._sizes_by_topic for part in _parts(vectors)]
        )
        padded = np.full((len(vectors), topics), LEAST_WEIGHT, np.float32)
        padded[:, : weights.shape[1]] += (weights / weights.max(1, keepdims=True)) ** POWER
        return padded

    def closeness(self, vectors: Floats, own: Integers | None = None) -> NDArray[np.float32]:
        """The cosine to the nearest cluster, less half of what that cluster's own documents have.

        Given the clusters that the documents themselves are in, each is first taken out of its `own`.
        """
        centred, rows = self.centred(vectors), np.arange(len(vectors))
        cosines = centred @ self.directions.T
        if own is not None:
            others = (centred * unit(self.sums[own] - centred)).sum(1)
            cosines[rows, own] = np.where(self.sizes[own] > 1.5, others, -1)
        nearest = cosines.argmax(1)
        return cosines[rows, nearest] - TIGHTNESS_WEIGHT * self._tightness[nearest]

    @property
    def coherence(self) -> Floats:
        """The mean cosine between two documents of each cluster; NaN for a cluster of one."""
        pairs = self.sizes * (self.sizes - 1) * (self.sizes > 1.5)
        return ratio((self.sums**2).sum(1) - self.sizes, pairs)

    def grouped(self, topics: int) -> Self:
        """With one cluster for each of so many topics."""
        holds = members(self.owners, topics)
        return type(self)(self.mean, holds @ self.sums, holds @ self.sizes, np.arange(topics, dtype=np.int32))

    def of_topics(self, topics: int) -> NDArray[np.float32]:
        """Each topic's direction; zeros for one with no cluster."""
        return self.grouped(topics).directions

    def _cosines(self, vectors: Floats) -> NDArray[np.float32]:
        return self.centred(vectors) @ self.directions.T

    @cached_property
    def _sizes_by_topic(self) -> NDArray[np.float32]:
        return members(self.owners, self.owners.max() + 1).toarray().T * self.sizes[:, None]

    @cached_property
    def _tightness(self) -> NDArray[np.float32]:
        """The mean cosine of each cluster's documents to it."""
        lengths = np.linalg.norm(self.sums, axis=1)
        return (lengths + PRIOR_DOCUMENTS * USUAL_TIGHTNESS) / (self.sizes + PRIOR_DOCUMENTS)


def _parts(vectors: Floats) -> list[Floats]:
    return [vectors[first : first + ROWS_AT_ONCE] for first in range(0, len(vectors) or 1, ROWS_AT_ONCE)]
