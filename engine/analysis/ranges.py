"""Ranges of a number, such as a price, with round edges and about as many documents in each."""

import math
from decimal import Decimal
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray


def range_edges(numbers: NDArray[np.float64], most: int) -> list[float]:
    """The rising edges between at most so many ranges. Each is the roundest number near its quantile."""
    shares = (np.arange(1, most)[:, None] + [-0.4, 0.4]) / most
    edges = {_roundest(*ends) for ends in np.quantile(numbers, shares, method="inverted_cdf").tolist()}
    # The value that most documents share would otherwise be in one range with the rare ones above it.
    lowest = float(numbers.min())
    if lowest in edges and (above := numbers[numbers > lowest]).size:
        edges.add(float(above.min()))
    ordered = sorted(edge for edge in edges if edge > lowest)
    filled = np.unique(np.searchsorted(ordered, numbers, "right"))
    return [ordered[later - 1] for _, later in pairwise(filled.tolist())]


def _roundest(low: float, high: float) -> float:
    """A multiple of the largest step of 1, 5, 10, 50, … that has one from `low` to `high`."""
    if low == high:
        return low
    bottom, top = Decimal(repr(low)), Decimal(repr(high))
    powers = count(max(abs(bottom), abs(top)).adjusted() + 1, -1)
    steps = (Decimal(digit).scaleb(power) for power in powers for digit in (5, 1))
    return float(next(edge for step in steps if (edge := math.floor(top / step) * step) >= bottom))
