"""Topic shares by group of documents, and calendar periods as such groups."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.errors import InputError

Period = Literal["day", "week", "month", "quarter", "year", "decade"]

MAX_GROUPS = 10_000
# NumPy's unit, the units in a period, and a period's first unit: day 4 of the epoch is a Monday.
CALENDAR: dict[Period, tuple[str, int, int]] = {
    "day": ("D", 1, 0),
    "week": ("D", 7, 4),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
    "decade": ("Y", 10, 0),
}


def calendar_bins(
    dates: NDArray[np.datetime64], period: Period
) -> tuple[NDArray[np.int64], NDArray[np.datetime64]]:
    """Each date's bin (-1 for none) and the bins' edges, as days, with no period left out."""
    unit, size, origin = CALENDAR[period]
    dated = ~np.isnat(dates)
    if not dated.any():
        return np.full(len(dates), -1), np.empty(0, "datetime64[D]")
    numbers = (dates[dated].astype(f"datetime64[{unit}]").astype(np.int64) - origin) // size
    edges = np.arange(numbers.min(), numbers.max() + 2) * size + origin
    bins = np.full(len(dates), -1)
    bins[dated] = numbers - numbers.min()
    return bins, edges.astype(f"datetime64[{unit}]").astype("datetime64[D]")


def fitting_period(dates: NDArray[np.datetime64], bins: int = 60) -> Period:
    """The shortest period that covers the dates in at most this many bins."""
    return next((period for period in CALENDAR if len(calendar_bins(dates, period)[1]) <= bins + 1), "decade")


def group_shares(
    thetas: Iterable[tuple[int, NDArray[np.float32]]], groups: NDArray[np.integer], count: int, topics: int
) -> NDArray[np.float64]:
    """The mean θ [count, T] of each group, from blocks of θ and their first documents.

    Group -1 and documents with no θ are left out; a group with nothing else has a row of zeros.
    """
    if count > MAX_GROUPS:
        raise InputError(
            f"That makes {count:,} groups, and the limit is {MAX_GROUPS:,}. "
            "Choose a longer period, a field with fewer values, or a filter."
        )
    sums = np.zeros((count, topics))
    for first, theta in thetas:
        block = groups[first : first + len(theta)]
        rows = np.flatnonzero(block >= 0)
        present, members = np.unique(block[rows], return_inverse=True)
        sums[present] += csr_array((np.ones(len(rows)), (members, rows)), (len(present), len(theta))) @ theta
    return sums / sums.sum(1, keepdims=True).clip(1e-30)
