"""Topic shares by group of documents, and calendar periods as such groups."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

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


def group_sums(
    blocks: Iterable[tuple[NDArray[np.integer], NDArray[np.float32]]], count: int, topics: int
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Σ θ [count, T] and the number of documents in each group, from blocks of documents' groups and θ.

    The last group, also -1, is that of the documents which belong to none.
    """
    if count - 1 > MAX_GROUPS:
        raise InputError(
            f"That makes {count - 1:,} groups, and the limit is {MAX_GROUPS:,}. "
            "Choose a longer period, or a field with fewer values."
        )
    sums, sizes = np.zeros((count, topics)), np.zeros(count, np.int64)
    for groups, theta in blocks:
        present, members, counts = np.unique(groups, return_inverse=True, return_counts=True)
        membership = np.ones(len(theta), np.float32), members, np.arange(len(theta) + 1)
        sums[present] += csc_array(membership, (len(present), len(theta))) @ theta
        sizes[present] += counts
    return sums, sizes
