"""Documents as points on a plane, with similar ones close together."""

import numpy as np
from numpy.typing import NDArray

EPOCHS = 200
MIN_DISTANCE = 0.4


def sample(positions: NDArray[np.intp], size: int) -> NDArray[np.intp]:
    """At most `size` of the positions, in order: a random choice, and the same one every time."""
    return np.sort(np.random.default_rng(0).choice(positions, min(size, len(positions)), replace=False))


def layout(theta: NDArray[np.float32], vectors: NDArray[np.floating] | None) -> NDArray[np.float32]:
    """Points [documents, 2] within the unit square, by UMAP of √θ beside the encoder's vectors, if any."""
    from fastumap import umap_project  # It loads much of SciPy, which nothing else in serving needs.

    features = np.sqrt(theta) if vectors is None else np.hstack([np.sqrt(theta) / 2, vectors])
    # Copies would be each other's only neighbours, and drift off as islands.
    distinct, copies = np.unique(features.round(4), axis=0, return_inverse=True)
    if min(distinct.shape) < 2:
        return np.full((len(theta), 2), 0.5, np.float32)
    points = umap_project(distinct, 2, min_dist=MIN_DISTANCE, n_epochs=EPOCHS, random_state=0)
    centred = points - (points.min(0) + points.max(0)) / 2
    return (0.5 + centred / np.ptp(points, axis=0).max()).clip(0, 1).astype(np.float32)[copies]
