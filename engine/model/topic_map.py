"""Topics as points on a plane."""

import numpy as np
from numpy.typing import NDArray


def coordinates(distances: NDArray[np.floating]) -> NDArray[np.float64]:
    """Points [T, 2] whose distances come closest to the given ones: classical scaling."""
    squares = np.asarray(distances, np.float64) ** 2
    centred = squares.mean(0) + squares.mean(1)[:, None] - squares.mean() - squares
    values, vectors = np.linalg.eigh(centred / 2)
    points = (vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    # An eigenvector's sign is arbitrary; fixing it draws the same map on every machine.
    points *= np.sign(points[np.abs(points).argmax(0), np.arange(points.shape[1])])
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
