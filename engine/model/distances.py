"""Distances between topics, each a T₁ × T₂ matrix from two Φ over one vocabulary, and a map by them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from engine.means import FLOOR, Floats, Integers


def cosine(phi: Floats, other: Floats) -> Floats:
    """One minus the cosine of the angle between the columns."""
    norms = np.outer(np.linalg.norm(phi, axis=0), np.linalg.norm(other, axis=0))
    return np.clip(1 - phi.T @ other / np.maximum(norms, FLOOR), 0, 1)


def jaccard(phi: Floats, other: Floats) -> Floats:
    """1 − |A ∩ B| / |A ∪ B| for the sets of words with any weight; give it the top words alone."""
    used = np.einsum("wt->w", phi) + np.einsum("wt->w", other) > 0
    first, second = (phi[used] > 0).astype(np.float32), (other[used] > 0).astype(np.float32)
    shared = first.T @ second
    return 1 - shared / np.maximum(np.add.outer(first.sum(0), second.sum(0)) - shared, 1)


def hellinger(phi: Floats, other: Floats) -> Floats:
    """√(½ Σ_w (√φ_wt − √φ_ws)²) = √(1 − Σ_w √(φ_wt φ_ws)): 0 for equal topics, 1 for disjoint ones."""
    roots = np.sqrt(phi)
    return np.sqrt(np.clip(1 - roots.T @ (roots if other is phi else np.sqrt(other)), 0, 1))


def kl(phi: Floats, other: Floats) -> Floats:
    """Σ_w φ_wt ln(φ_wt / φ_ws): how far topic t is from lying inside topic s."""
    own = np.einsum("wt,wt->t", phi, np.log(np.maximum(phi, FLOOR)))
    return np.maximum(own[:, None] - phi.T @ np.log(np.maximum(other, FLOOR)), 0)


def cressie_read(phi: Floats, other: Floats, power: float = 2 / 3) -> Floats:
    """Σ_w φ_wt ((φ_wt / φ_ws)^λ − 1) / (λ (λ + 1)), which tends to KL as λ tends to 0."""
    moment = (phi.astype(float) ** (1 + power)).T @ np.maximum(other, FLOOR, dtype=float) ** -power
    return np.maximum((moment - 1) / (power * (power + 1)), 0)


DISTANCES: dict[str, Callable[..., Floats]] = {
    distance.__name__: distance for distance in (cosine, jaccard, hellinger, kl, cressie_read)
}


def nearest(distances: Floats, alive: np.ndarray) -> tuple[Integers, Floats]:
    """Each living topic's nearest other living topic and the distance to it; else −1 and NaN."""
    allowed = np.outer(alive, alive) & ~np.eye(len(alive), dtype=bool)
    candidates = np.where(allowed, distances, np.inf)
    found = allowed.any(axis=1)
    return np.where(found, candidates.argmin(axis=1), -1), np.where(found, candidates.min(axis=1), np.nan)


def coordinates(distances: NDArray[np.floating]) -> NDArray[np.float64]:
    """Points [T, 2] whose distances come closest to the given ones: classical scaling."""
    squares = np.asarray(distances, np.float64) ** 2
    centred = squares.mean(0) + squares.mean(1)[:, None] - squares.mean() - squares
    values, vectors = np.linalg.eigh(centred / 2)
    points = (vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    # An eigenvector's sign is arbitrary; fixing it draws the same map on every machine.
    points *= np.sign(points[np.abs(points).argmax(0), np.arange(points.shape[1])])
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
