"""Topic shares by group of documents, calendar periods as such groups, and the topics that rise or fall."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from engine.analysis.significance import Moments, directions, p_values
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
# A slope must be this many standard errors, by the periods' scatter round it. One odd period stays below 2.
MIN_STEADINESS = 2


@dataclass(frozen=True)
class GroupSums:
    """Σ θ [groups, T] and the documents of each group, with Σ θ² and Σ θ³ [T] over all groups."""

    sums: NDArray[np.float64]
    sizes: NDArray[np.int64]
    squares: NDArray[np.float64]
    cubes: NDArray[np.float64]

    @classmethod
    def of_counts(cls, counts: NDArray[np.int64], sizes: NDArray[np.int64]) -> Self:
        """The same for weights of 0 or 1 in place of θ, of which each group has `counts` ones."""
        totals = counts.sum(0, np.float64)
        return cls(counts.astype(np.float64), sizes, totals, totals)


@dataclass(frozen=True)
class Movement:
    """Each topic's mean θ before and from the period `middle`, and 1 or -1 where it really rises or falls."""

    middle: int
    earlier: NDArray[np.float64]
    later: NDArray[np.float64]
    directions: NDArray[np.int8]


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


def finest_period(dates: NDArray[np.datetime64]) -> Period:
    """The shortest period that a corpus's dates tell apart.

    A date that names only its year, quarter or month is stored as that period's first day. Where most are
    such days, shorter bins would show those days as peaks and the rest as empty.
    """
    days = dates[~np.isnat(dates)]
    periods: tuple[Period, ...] = ("year", "quarter", "month")
    for period in periods if len(days) else ():
        bins, edges = calendar_bins(days, period)
        firsts = days[days == edges[bins]]
        # By chance, a third of the months begin a quarter, and a short study's busiest day may begin a month.
        are_most = 2 * len(firsts) > len(days) and firsts.min() < firsts.max()
        if len(firsts) == len(days) or (are_most and period != "quarter"):
            return period
    return "day"


def fitting_period(dates: NDArray[np.datetime64], finest: Period = "day", bins: int = 60) -> Period:
    """The shortest period, from `finest` on, that covers the dates in at most this many bins."""
    ends = np.array([np.fmin.reduce(dates), np.fmax.reduce(dates)]) if len(dates) else dates
    periods = [*CALENDAR][[*CALENDAR].index(finest) :]
    return next((period for period in periods if len(calendar_bins(ends, period)[1]) <= bins + 1), "decade")


def check_group_count(count: int) -> None:
    if count > MAX_GROUPS:
        raise InputError(
            f"That makes {count:,} groups, and the limit is {MAX_GROUPS:,}. "
            "Choose a longer period, or a field with fewer values."
        )


def group_sums(
    blocks: Iterable[tuple[NDArray[np.integer], NDArray[np.float32]]], count: int, topics: int
) -> GroupSums:
    """The sums for `count` groups, from blocks of documents' groups and θ."""
    sums, sizes = np.zeros((count, topics)), np.zeros(count, np.int64)
    squares, cubes = np.zeros(topics), np.zeros(topics)
    for groups, block in blocks:
        theta = block.astype(np.float64)
        present, members, counts = np.unique(groups, return_inverse=True, return_counts=True)
        membership = np.ones(len(theta)), members, np.arange(len(theta) + 1)
        sums[present] += csc_array(membership, (len(present), len(theta))) @ theta
        sizes[present] += counts
        squares += np.einsum("dt,dt->t", theta, theta)
        cubes += np.einsum("dt,dt->t", theta * theta, theta)
    return GroupSums(sums, sizes, squares, cubes)


def movement(periods: GroupSums) -> Movement | None:
    """How the topics move over periods in order; None unless at least two of them have documents.

    A topic rises or falls if its θ goes with the documents' order in time more than shuffled dates would
    have it, and if that is steady from period to period, so that one busy day makes no trend.
    """
    filled = np.flatnonzero(periods.sizes)
    if len(filled) < 2:
        return None
    sums, sizes = periods.sums[filled], periods.sizes[filled]
    documents, totals = int(sizes.sum()), sums.sum(0)
    # Time counts in documents, from -1/2 to 1/2, so that a stray date long ago has no leverage.
    times = (sizes.cumsum() - sizes / 2) / documents - 0.5
    time = Moments.of_powers(documents, sizes @ times, sizes @ times**2, sizes @ times**3)
    shares = Moments.of_powers(documents, totals, periods.squares, periods.cubes)
    products = times @ sums
    marks = directions(products, p_values(products, shares, time), np.count_nonzero(shares.squares))

    if len(filled) > 2:
        slopes = products / time.squares
        residuals = sums / sizes[:, None] - totals / documents - np.outer(times, slopes)
        scatter = sizes @ residuals**2 / (len(filled) - 2)
        marks *= slopes**2 * time.squares >= MIN_STEADINESS**2 * scatter

    cut = 1 + int(np.abs(sizes.cumsum()[:-1] - documents / 2).argmin())
    earlier, later = sums[:cut].sum(0) / sizes[:cut].sum(), sums[cut:].sum(0) / sizes[cut:].sum()
    return Movement(int(filled[cut]), earlier, later, marks * (marks == np.sign(later - earlier)))
