"""The weighted mean, which most measures are, and the array types that they share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[Any]  # Real numbers of any precision; counts and masks serve too.
Integers = NDArray[np.integer[Any]]

FLOOR = 1e-12
"""Stands in for a zero probability under a logarithm."""


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """The quotient, and NaN where the denominator is zero."""
    return np.asarray(numerator) / np.where(np.equal(denominator, 0), np.nan, denominator)


def group_sums(groups: Integers, weights: Floats, values: Floats, size: int) -> Floats:
    """Σ weight·value and Σ weight for each group. Batches add up, and `ratio(*sums)` is the mean."""
    return np.stack([np.bincount(groups, weights * values, size), np.bincount(groups, weights, size)])


def defined_mean(values: Floats) -> float:
    """The mean of the values that are not NaN."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else np.nan
