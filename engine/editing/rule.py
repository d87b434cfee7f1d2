"""The one rule that turns examples and unlabelled text into topics.

    1. guess   S = P + K (K_EE + Λ)⁻¹ (Y − P_E)     kernel ridge regression of the answers Y, about a prior P
    2. spread  F ← α W F + (1 − α) S               along the links W between nearest texts
    3. fit     clusters of each topic's texts, turned until they give those texts their topics

The prior is whatever was known before the answers: a text's likeness to names, or the topics that it has.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from engine.clustering.centres import CONCENTRATION, Centres
from engine.clustering.clusters import MAX_DIMENSIONS, embed, k_means
from engine.clustering.links import NEIGHBOURS, nearest_neighbours
from engine.editing.texts import Texts
from engine.means import Floats, Integers, unit

# How much a text's latent vector of words counts beside the encoder's vector.
WORDS_WEIGHT = 0.6
# K = exp(SHARPNESS · (cos − 1)) − exp(−SHARPNESS), and an example's entry of Λ.
SHARPNESS, EXAMPLE_NOISE = 1.5, 0.1
# In the spreading and the fitting, an example counts as this many texts.
EXAMPLE_WEIGHT = 5
# α where there are hardly any examples. The more there are, the less the links have to add.
MOST_SPREAD, SPREADING_ROUNDS = 0.85, 12
TEXTS_A_CLUSTER, MAX_CLUSTERS = 8, 800
TURNING_ROUNDS, TURNING_STEP, TURNING_MOMENTUM = 10, 0.5, 0.7


@dataclass(frozen=True)
class Space:
    """Some texts as unit `points`. With no encoder, their tf-idf `weights` count as much as those."""

    points: Floats
    weights: sparse.csr_array | None

    @classmethod
    def of(cls, texts: Texts, rows: Integers, centres: Centres | None) -> Self:
        """`centres` have the mean that an encoder's vectors are taken about."""
        weights = texts.weights[rows]
        dimensions = int(np.clip(len(rows) // TEXTS_A_CLUSTER, 8, MAX_DIMENSIONS))
        latent = embed(weights, dimensions, np.random.default_rng(0))
        latent *= (texts.corpus.lengths[rows] > 0)[:, None]
        if not centres:
            return cls(latent, weights)
        return cls(unit(np.hstack([centres.centred(texts.vectors[rows]), WORDS_WEIGHT * latent])), None)

    def cosines(self, columns: Integers) -> Floats:
        """Of every text to each of these."""
        cosines = self.points @ self.points[columns].T
        if self.weights is None:
            return cosines
        return (cosines + (self.weights @ self.weights[columns].T).toarray()) / 2

    def kernel(self, columns: Integers) -> Floats:
        return np.exp(SHARPNESS * (self.cosines(columns).clip(0) - 1)) - np.float32(np.exp(-SHARPNESS))

    @cached_property
    def links(self) -> sparse.csr_array:
        """W, normalised on both sides. In a small corpus, a full set of neighbours would span subjects."""
        count = min(int(np.clip(len(self.points) // 30, 4, NEIGHBOURS)) + 1, len(self.points))
        nearest = nearest_neighbours(self.points, count)
        # A text with no known word and no vector is near to nothing.
        is_read = sparse.diags_array(self.points.any(1).astype(np.float32))
        links = is_read @ (nearest + nearest.T) @ is_read + sparse.eye_array(len(self.points)) * 1e-6
        scale = sparse.diags_array(links.sum(1) ** -0.5)
        return sparse.csr_array(scale @ links @ scale, dtype=np.float32)


def guess(kernel: Floats, prior: Floats, known: Integers, answers: Floats, noise: Floats | float) -> Floats:
    """Step 1. Column k of the kernel is that of the text `known[k]`, whose topics are `answers[k]`."""
    if not len(known):
        return prior
    system = kernel[known] + np.diag(np.broadcast_to(noise, len(known))).astype(np.float32)
    factors = linalg.lu_factor(system, check_finite=False)
    return prior + kernel @ linalg.lu_solve(factors, (answers - prior[known]).astype(np.float32))


def spread(space: Space, shares: Floats, known: Integers, answers: Floats) -> Floats:
    """Step 2, from each text's guessed shares of the topics. An example keeps to its answers."""
    first = shares.astype(np.float32)
    first[known] = EXAMPLE_WEIGHT * answers / answers.sum(1, keepdims=True)
    alpha, found = MOST_SPREAD / (1 + EXAMPLE_WEIGHT * len(known) / len(first)), first
    for _ in range(SPREADING_ROUNDS):
        found = alpha * (space.links @ found) + (1 - alpha) * first
    found[known] = (found[known] + 1e-6) * (answers > 0)
    return found / (found.sum(1, keepdims=True) + 1e-20)


def clusters_of(
    mean: Floats, vectors: Floats, topics: Integers, texts: int
) -> tuple[Centres, NDArray[np.int64]]:
    """Small clusters of each topic's vectors, as suit so many texts; and the cluster of each."""
    size, random = max(TEXTS_A_CLUSTER, texts // MAX_CLUSTERS), np.random.default_rng(0)
    clusters, owners = np.zeros(len(topics), np.int64), list[int]()
    for topic in np.unique(topics).tolist():
        own = np.flatnonzero(topics == topic)
        found = k_means(unit(vectors[own] - mean), max(len(own) // size, 1), random, from_points=True)
        used, numbers = np.unique(found, return_inverse=True)
        clusters[own] = len(owners) + numbers
        owners += [topic] * len(used)
    return Centres.of(mean, vectors, clusters, np.array(owners)), clusters


def turned(centres: Centres, vectors: Floats, topics: Integers, weights: Floats, free: Integers) -> Centres:
    """Step 3: gradient ascent of Σ weight · ln q(topic | vector) in the directions of the `free` clusters.

    A cluster's mean describes its own texts. This also makes it avoid its neighbours'.
    """
    points, is_own = centres.centred(vectors), topics[:, None] == centres.owners
    masses = np.exp(CONCENTRATION * points @ centres.directions.T) * centres.sizes
    directions, velocity = centres.directions[free], np.float32(0)
    weights, is_own_free = (weights * is_own.any(1)).astype(np.float32)[:, None], is_own[:, free]
    masses[:, free] = 0
    fixed, fixed_own = masses.sum(1, keepdims=True), (masses * is_own).sum(1, keepdims=True) + 1e-20
    for _ in range(TURNING_ROUNDS):
        masses = np.exp(CONCENTRATION * points @ directions.T) * centres.sizes[free]
        own = masses * is_own_free
        own *= weights / (own.sum(1, keepdims=True) + fixed_own)
        masses *= weights / (masses.sum(1, keepdims=True) + fixed)
        support = np.maximum(own.sum(0), centres.sizes[free])[:, None] + 2
        velocity = TURNING_MOMENTUM * velocity + TURNING_STEP * ((own - masses).T @ points) / support
        directions = unit(directions + velocity)
    sums = centres.sums.copy()
    sums[free] = directions * np.linalg.norm(sums[free], axis=1, keepdims=True)
    return replace(centres, sums=sums)
