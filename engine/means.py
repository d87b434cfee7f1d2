"""Weighted means and pointwise mutual information, which most measures are made of."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Floats = NDArray[Any]  # Real numbers of any precision; counts and masks serve too.
Integers = NDArray[np.integer[Any]]

FLOOR = 1e-12
"""Stands in for a zero probability under a logarithm."""


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """The quotient, and NaN where the denominator is zero."""
    return np.asarray(numerator) / np.where(np.equal(denominator, 0), np.nan, denominator)


def unit(rows: Floats) -> Floats:
    """The rows at length 1; one of zeros stays as it is."""
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-20)


def group_sums(groups: Integers, weights: Floats, values: Floats, size: int) -> Floats:
    """Σ weight·value and Σ weight for each group. Batches add up, and `ratio(*sums)` is the mean."""
    return np.stack([np.bincount(groups, weights * values, size), np.bincount(groups, weights, size)])


def defined_mean(values: Floats) -> float:
    """The mean of the values that are not NaN."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else np.nan


def pmi(joint: Floats, product: Floats) -> Floats:
    """ln(P_uv / (P_u P_v)), given P_uv and P_u P_v."""
    return np.log(ratio(joint + FLOOR, product))


def npmi(joint: Floats, product: Floats) -> Floats:
    """PMI / −ln P_uv: from −1, never together, to 1, always."""
    return np.where(joint >= 1, 1, pmi(joint, product) / -np.log(np.minimum(joint + FLOOR, 1 - FLOOR)))


def members(labels: np.ndarray, groups: int) -> sparse.csr_array:
    """The groups × passages matrix that sums the rows of each group."""
    cells = labels, np.arange(len(labels))
    return sparse.csr_array((np.ones(len(labels), np.float32), cells), (groups, len(labels)))
