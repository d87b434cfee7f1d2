"""Clusters that follow the links from each text to its nearest neighbours, and how many groups they make."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import entr

from engine.clustering.clusters import MAX_DIMENSIONS, k_means
from engine.clustering.ward import Join, groups_after, ward_joins
from engine.means import members, unit

NEIGHBOURS = 15
# How much a text's latent vector of words counts beside the encoder's vector.
WORDS_WEIGHT = 0.45
SMOOTHING_ROUNDS = 6
# Within a subject that has contracted to a point, this share of each text's own place still tells them apart.
ORIGINAL_SHARE = 0.15
ROWS_AT_ONCE = 1024
# Of the counts of groups that describe the links nearly as briefly as the best one, the smallest is taken.
NEARLY_BEST = 0.95


@dataclass(frozen=True)
class Neighbourhoods:
    """`links` joins each text to its nearest; `points` are averaged along them, so that subjects contract."""

    links: sparse.csr_array
    points: np.ndarray
    originals: np.ndarray

    @classmethod
    def of(
        cls,
        latent: np.ndarray,
        centred: np.ndarray | None,
        neighbours: int = NEIGHBOURS,
        languages: np.ndarray | None = None,
    ) -> Self:
        """From the texts' latent vectors of words and, with an encoder, its vectors less their mean.

        Given the texts' `languages`, each takes its neighbours from all of them, in proportion.
        """
        vectors = latent if centred is None else unit(np.hstack([unit(centred), WORDS_WEIGHT * latent]))
        axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -MAX_DIMENSIONS:]
        points = originals = unit(vectors @ axes)
        nearest = nearest_neighbours(points, min(neighbours + 1, len(points)), languages)
        links = nearest + nearest.T
        # A link's weight is the neighbours that its two ends share, which weakens links between subjects.
        weights = (nearest @ nearest.T).multiply(links).tocsr()
        for _ in range(SMOOTHING_ROUNDS):
            points = unit(weights @ points)
        return cls(links, points, originals)

    def clusters(self, count: int, random: np.random.Generator) -> np.ndarray:
        """The cluster of each text."""
        return k_means(unit(self.points + ORIGINAL_SHARE * self.originals), count, random, from_points=True)

    def merges(
        self, clusters: np.ndarray, count: int, groups: int, unlike: np.ndarray | None = None
    ) -> list[Join]:
        """Ward's merges of `count` clusters of the texts, down to `groups`. A text may be in none, as −1."""
        holds = _holding(clusters, count)
        sizes = holds.sum(1) + np.float32(1e-9)
        return ward_joins(holds @ self.points / sizes[:, None], sizes, groups, unlike)

    def count_groups(self, clusters: np.ndarray, count: int) -> int:
        """The number of groups, 2 or more, that a random walk along the links tends to stay within."""
        merges, holds = self.merges(clusters, count, 1), _holding(clusters, count)
        flows = holds @ self.links @ holds.T
        flows /= flows.sum()
        candidates = np.unique(np.geomspace(2, count, 40).round().astype(int))
        savings = np.array(
            [_saving(flows, groups_after(merges[: count - groups], count)) for groups in candidates]
        )
        return int(candidates[np.argmax(savings >= NEARLY_BEST * savings.max())])


def _holding(clusters: np.ndarray, count: int) -> sparse.csr_array:
    return members(clusters + 1, count + 1)[1:]


def nearest_neighbours(
    points: np.ndarray, count: int, languages: np.ndarray | None = None
) -> sparse.csr_array:
    """Row i marks the `count` points nearest to point i, itself among them unless its language is rare."""
    own = (
        [np.arange(len(points))]
        if languages is None
        else [*map(np.flatnonzero, np.eye(languages.max() + 1)[languages].T)]
    )
    own.sort(key=len)
    quotas = np.diff(np.cumsum([0, *map(len, own)]) * count // len(points))
    shares = [
        rows[_nearest_among(points, points[rows], quota)]
        for rows, quota in zip(own, quotas, strict=True)
        if quota
    ]
    columns, starts = np.hstack(shares).ravel(), np.arange(len(points) + 1) * count
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(points),) * 2)


def _nearest_among(points: np.ndarray, others: np.ndarray, count: int) -> np.ndarray:
    blocks = (
        points[first : first + ROWS_AT_ONCE] @ others.T for first in range(0, len(points), ROWS_AT_ONCE)
    )
    return np.concatenate([np.argpartition(block, -count, axis=1)[:, -count:] for block in blocks])


def _saving(flows: sparse.csr_array, groups: np.ndarray) -> float:
    """How much these groups shorten the description of a step of the walk, by the map equation."""
    holds = members(groups, groups.max() + 1)
    between = holds @ flows @ holds.T
    visits = between.sum(1)
    exits = np.maximum(visits - between.diagonal(), 0)
    return float(entr(exits.sum()) - 2 * entr(exits).sum() + entr(exits + visits).sum())
