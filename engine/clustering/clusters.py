"""Grouping passages by subject: many small clusters in a latent space, then merged down to the topics.

Merging lets a small, distinct subject keep a topic of its own, which k-means alone spends on halving a
large one. SciPy, which JAX itself requires, holds the sparse matrices.
"""

from itertools import repeat

import numpy as np
from scipy import sparse

from engine.clustering.ward import groups_after, ward_joins
from engine.means import members, unit
from engine.threads import on_all_cores

CLUSTERS_PER_TOPIC = 3
MAX_EXTRA_CLUSTERS = 256
MAX_DIMENSIONS = 128
POWER_ROUNDS = 4
KMEANS_ROUNDS = 12
# What one thread takes at a time. It is the same on any machine, and so is the rounding.
COLUMNS_A_TASK, ROWS_A_TASK = 64, 1024
# A passage or a cluster is like an anchor if it scores this share of what the anchor's best ones do.
LEAST_LIKENESS = 0.2


@on_all_cores()
def cluster(
    counts: sparse.csr_array, topics: int, anchors: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """A group for each passage (row). Group k gathers round row k of `anchors`; `topics` free ones follow."""
    vectors, fixed = tf_idf(counts), len(anchors)
    free = min(max(CLUSTERS_PER_TOPIC * (topics + fixed), 8), topics + MAX_EXTRA_CLUSTERS, counts.shape[0])
    points = embed(vectors, min(free, MAX_DIMENSIONS), random)
    labels = fixed + k_means(points, free, random)
    unlike = gather_round(anchors, vectors, labels, fixed + free, max(len(labels) // free, 1))
    sums = members(labels, fixed + free) @ counts
    sizes = sums.sum(1, dtype=np.float64) + 1e-9
    # Euclidean distances between the roots of word shares are Hellinger distances.
    sums.data = np.sqrt(sums.data / sizes.astype(np.float32).repeat(np.diff(sums.indptr)))
    merges = ward_joins(sums.toarray(), sizes, fixed + topics, unlike)
    return groups_after(merges, fixed + free)[labels]


def gather_round(
    anchors: np.ndarray, vectors: sparse.csr_array, labels: np.ndarray, count: int, most: int
) -> np.ndarray:
    """Moves the passages that are most like anchor k, by tf-idf, into cluster k of `count`.

    Marks, for each anchor, the clusters that are unlike it: taking those in would change its subject.
    """
    similarity = vectors @ anchors.T
    nearest = similarity.argmax(1) if len(anchors) else None
    for anchor in range(len(anchors)):
        own = np.flatnonzero((nearest == anchor) & (similarity[:, anchor] > 0))
        best = own[np.argsort(-similarity[own, anchor])[:most]]
        labels[best[similarity[best, anchor] > LEAST_LIKENESS * similarity[best[:5], anchor].sum() / 5]] = (
            anchor
        )
    holds = members(labels, count)
    means = (holds @ similarity).T / np.maximum(holds.sum(1), 1)
    return means < LEAST_LIKENESS * means.diagonal()[:, None]


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Rows of (1 + ln tf) · idf, of unit length."""
    idf = np.log((1 + counts.shape[0]) / np.maximum(np.bincount(counts.indices), 1), dtype=np.float32)
    vectors = counts.copy()
    vectors.data = (1 + np.log(counts.data)) * idf[counts.indices]
    vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(1)), np.diff(counts.indptr))
    return vectors


def embed(vectors: sparse.csr_array, dimensions: int, random: np.random.Generator) -> np.ndarray:
    """Unit rows along the main directions, by subspace iteration; weaker, noisier directions count less."""
    points = random.standard_normal((vectors.shape[0], dimensions), np.float32)
    cuts = range(COLUMNS_A_TASK, dimensions, COLUMNS_A_TASK)

    def iterate(whitening: np.ndarray) -> np.ndarray:
        return vectors @ (vectors.T @ (points @ whitening))

    with on_all_cores() as in_parallel:
        for _ in range(POWER_ROUNDS):
            squares, axes = np.linalg.eigh((points.T @ points).astype(np.float64))
            whitening = axes / np.sqrt(np.maximum(squares, 1e-5 * squares[-1] + 1e-20))
            points = np.hstack([*in_parallel(iterate, np.hsplit(whitening.astype(np.float32), cuts))])
            points -= points.mean(0)
    return unit(points)


def k_means(
    points: np.ndarray, groups: int, random: np.random.Generator, from_points: bool = False
) -> np.ndarray:
    """Spherical k-means; an empty group takes one of the worst-fitting points.

    It starts from a random partition or, which gives many small groups more even sizes, from random points.
    """
    if from_points:
        labels = (points @ points[random.choice(len(points), groups, replace=False)].T).argmax(1)
    else:
        labels = random.permutation(len(points)) % groups
    runs = np.split(points, range(ROWS_A_TASK, len(points), ROWS_A_TASK))
    with on_all_cores() as in_parallel:
        for _ in range(KMEANS_ROUNDS):
            centres = unit(members(labels, groups) @ points)
            labels, similarity = map(
                np.concatenate, zip(*in_parallel(nearest, runs, repeat(centres)), strict=True)
            )
            empty = np.flatnonzero(np.bincount(labels, minlength=groups) == 0)
            if len(empty):
                labels[np.argsort(similarity)[: len(empty)]] = empty
    return labels


def nearest(points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's most similar centre, and that similarity."""
    similarity = points @ centres.T
    labels = similarity.argmax(1)
    return labels, similarity[np.arange(len(points)), labels]


def distinct_rows(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The first of each set of equal vectors, but for zeros."""
    fingerprints = (vectors @ random.standard_normal((vectors.shape[1], 3), np.float32)).round(3)
    distinct = np.unique(fingerprints, axis=0, return_index=True)[1]
    return distinct[vectors[distinct].any(1)]
