"""What has changed in the latest period: topics' mentions and complaints, ratings, and what fits no topic.

Each of these is a series: the sum of a value from 0 to 1 over the documents of a period. The latest sum is
compared with what the earlier periods lead one to expect of just as many documents on the same days of the
week. So neither an unfinished period nor a busy one is news by itself. The test is the likelihood ratio of
two binomial shares, divided by how much more than binomially the earlier periods varied.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, rel_entr

from engine.analysis.trends import CALENDAR, Period, calendar_bins
from engine.means import Floats, Integers
from engine.tagging.mentions import MentionedTopics

AlertKind = Literal["mentions", "complaints", "rating", "no_topic"]
AlertPeriod = Literal["day", "week", "month", "quarter", "year"]
Direction = Literal["rising", "falling"]

# The periods that the latest is compared with.
EARLIER_PERIODS, EARLIER_DAYS = 13, 57
# With fewer earlier periods, their days show how much a series varies.
FEW_PERIODS = 5
# How often chance alone may raise any alert in a period, and the shares of that for each kind.
FALSE_ALARMS = 0.035
WEIGHTS: dict[AlertKind, tuple[float, float]] = {  # rising, falling
    "mentions": (12, 1),
    "complaints": (3, 0),
    "rating": (0.5, 1.5),
    "no_topic": (1, 0),
}
# A day of the week has its own share, drawn towards that of all days as if by so many documents.
# That takes earlier documents from so many days.
PRIOR_DOCUMENTS, FEWEST_DAYS = 20, 21
# The mean of fewer ratings is too far from normal to be judged.
FEWEST_RATINGS = 10


class Alert(NamedTuple):
    """`value` and `expected` are numbers of documents, or mean ratings. `documents` make up `value`."""

    kind: AlertKind
    topic: int | None
    field: str | None
    direction: Direction
    documents: int
    value: float
    expected: float
    p: float


class PeriodAlerts(NamedTuple):
    """The alerts of the days from `start` on and before `end`, the least likely first."""

    start: date
    end: date
    documents: int
    earlier_periods: int
    alerts: list[Alert]


@dataclass(frozen=True)
class Observations:
    """What is known of each document: its day or NaT, the topics that it mentions, and its ratings or NaN."""

    days: NDArray[np.datetime64]
    mentioned: MentionedTopics
    fits_no_topic: NDArray[np.bool_]
    ratings: Mapping[str, Floats]
    topics: int


class Calendar(NamedTuple):
    """The days that have documents, in order. `places` has each document's day among them, or -1."""

    places: Integers
    days: NDArray[np.int64]
    periods: Integers  # of each day; the latest period's is 0, and the others are negative
    elapsed: float  # how much of the latest period has passed: by its days, or its usual documents

    def sums(
        self, documents: Integers, series: Integers | int = 0, count: int = 1, values: Floats | None = None
    ) -> Floats:
        """[series, days]: the sum of these documents' values, by default 1."""
        places, size = self.places[documents], len(self.days)
        cells = (np.asarray(series, np.int64) * size + places)[places >= 0]
        sums = np.bincount(cells, None if values is None else values[places >= 0], count * size)
        return sums.reshape(count, size).astype(np.float64)


class Deviation(NamedTuple):
    """For each series: its latest sum, the expected one, and the signed root of their likelihood ratio."""

    observed: Floats
    expected: Floats
    z: Floats


def latest_day(days: NDArray[np.datetime64], today: date) -> np.datetime64 | None:
    """The last day with a document. A few stray dates in the future do not count."""
    dated = days[~np.isnat(days)]
    past = dated[dated <= np.datetime64(today) + 1]
    return (past if 2 * len(past) > len(dated) else dated).max() if len(dated) else None


def period_edges(day: np.datetime64, period: Period) -> NDArray[np.datetime64]:
    """Where the earlier periods start, and the day's own, and where that one ends."""
    unit, size, _ = CALENDAR[period]
    earlier = EARLIER_DAYS if period == "day" else EARLIER_PERIODS
    first = (day.astype(f"datetime64[{unit}]") - size * earlier).astype("datetime64[D]")
    return calendar_bins(np.array([first, day]), period)[1]


def find_alerts(seen: Observations, period: Period, day: np.datetime64) -> PeriodAlerts:
    """The alerts of the period of this day, by the documents up to it."""
    edges = period_edges(day, period)
    calendar, alerts = _calendar(seen.days, edges, day), []
    [sizes], is_latest = calendar.sums(np.arange(len(seen.days))), calendar.periods == 0
    if is_latest.any() and not is_latest.all():
        # Whoever asks every day gets several chances of a false alarm, so an unfinished period is given less.
        alerts = _significant(_candidates(seen, sizes, calendar), FALSE_ALARMS * calendar.elapsed**3)
    start, end = edges[-2:].clip(np.datetime64(date.min), np.datetime64(date.max)).tolist()
    return PeriodAlerts(start, end, int(sizes[is_latest].sum()), len(set(calendar.periods) - {0}), alerts)


def _calendar(dates: NDArray[np.datetime64], edges: NDArray[np.datetime64], day: np.datetime64) -> Calendar:
    inside = (dates >= edges[0]) & (dates <= day)
    # If it can be spared, the period before is left out: a rise that began in it would hide itself.
    if len(set(edges.searchsorted(np.unique(dates[inside]), "right"))) > 2 * FEW_PERIODS:
        inside &= (dates < edges[-3]) | (dates >= edges[-2])
    places = np.full(len(dates), -1)
    days, places[inside], sizes = np.unique(dates[inside], return_inverse=True, return_counts=True)
    bins = edges.searchsorted(days, "right") - 1
    periods, earlier_sizes = bins - (len(edges) - 2), sizes * (days < edges[-2])
    elapsed = earlier_sizes[days - edges[bins] <= day - edges[-2]].sum() / max(earlier_sizes.sum(), 1)
    by_the_calendar = (day + 1 - edges[-2]) / (edges[-1] - edges[-2])
    return Calendar(places, days.astype(np.int64), periods, max(elapsed, by_the_calendar))


def _candidates(seen: Observations, sizes: Floats, calendar: Calendar) -> list[Alert]:
    """An alert for every series that has any documents, however small its change."""
    faulted = seen.mentioned.saying("negative")
    counted: dict[AlertKind, Floats] = {
        "mentions": calendar.sums(seen.mentioned.documents, seen.mentioned.topics, seen.topics),
        "complaints": calendar.sums(faulted.documents, faulted.topics, seen.topics),
        "no_topic": calendar.sums(np.flatnonzero(seen.fits_no_topic)),
    }
    found = []
    for kind, sums in counted.items():
        if len(series := np.flatnonzero(sums.any(1))):
            for index, observed, expected, z in zip(
                series.tolist(), *compare(sums[series], sizes, calendar), strict=True
            ):
                topic = None if kind == "no_topic" else index
                found.append(_alert(kind, topic, None, int(observed), observed, expected, z))
    return found + [each for item in seen.ratings.items() if (each := _of_rating(*item, calendar))]


def _of_rating(field: str, ratings: Floats, calendar: Calendar) -> Alert | None:
    rated = np.flatnonzero(~np.isnan(ratings) & (calendar.places >= 0))
    [sizes] = calendar.sums(rated)
    count = int(sizes[calendar.periods == 0].sum())
    if count < FEWEST_RATINGS or len(rated) - count < FEWEST_RATINGS or not np.ptp(ratings[rated]):
        return None
    low, span = ratings[rated].min(), np.ptp(ratings[rated])
    values = (ratings[rated] - low) / span
    spread = values.var() / (values.mean() * (1 - values.mean()))
    [observed], [expected], [z] = compare(calendar.sums(rated, values=values), sizes, calendar, spread)
    return _alert(
        "rating", None, field, count, low + span * observed / count, low + span * expected / count, z
    )


def _alert(
    kind: AlertKind,
    topic: int | None,
    field: str | None,
    documents: int,
    value: float,
    expected: float,
    z: float,
) -> Alert:
    direction: Direction = "rising" if z > 0 else "falling"
    rounded = round(float(value), 2), round(float(expected), 2)
    return Alert(kind, topic, field, direction, documents, *rounded, float(ndtr(-abs(z))))


def compare(sums: Floats, sizes: Floats, calendar: Calendar, spread: float = 1) -> Deviation:
    """The latest period of `sums` [series, days] beside the others.

    `sizes` counts each day's documents. `spread` is a document's variance over the binomial one.
    """
    is_latest, is_earlier = calendar.periods == 0, (calendar.periods < 0) & (sizes > 0)
    has_weekdays = np.ptp(calendar.days[is_earlier]) + 1 >= FEWEST_DAYS
    weekdays = np.eye(7)[calendar.days % 7 * has_weekdays]
    earlier, earlier_sizes = sums[:, is_earlier], sizes[is_earlier]
    total, count, latest_sizes = earlier_sizes.sum(), sizes[is_latest].sum(), (sizes * is_latest) @ weekdays
    overall, weekday_sizes = earlier.sum(1) / total, earlier_sizes @ weekdays[is_earlier] + PRIOR_DOCUMENTS
    shares = (earlier @ weekdays[is_earlier] + PRIOR_DOCUMENTS * overall[:, None]) / weekday_sizes
    observed, expected = sums[:, is_latest].sum(1), shares @ latest_sizes
    # The expected share is as sure as one that was counted among so many documents.
    basis = min(total, count**2 / (latest_sizes**2 / weekday_sizes).sum())
    now, before = observed / count, expected / count
    both = (count * now + basis * before) / (count + basis)
    deviance = 2 * (count * _divergence(now, both) + basis * _divergence(before, both))

    periods, days = calendar.periods[is_earlier], calendar.days[is_earlier]
    times, firsts = np.unique(periods if len(set(periods)) >= FEW_PERIODS else days, return_index=True)
    daily = shares @ weekdays[is_earlier].T
    residuals = np.add.reduceat(earlier - daily * earlier_sizes, firsts, 1)
    variances = np.add.reduceat(spread * daily * (1 - daily) * earlier_sizes, firsts, 1)
    fitted = weekdays[is_earlier].any(0).sum() if len(times) == len(days) else 1
    excess = _dispersion(residuals, variances, times, len(times) - fitted - 1) - 1
    # What varies from period to period does not average out over more documents.
    usual_size = (np.add.reduceat(earlier_sizes, firsts) ** 2).sum() / total
    excess *= count / calendar.elapsed / usual_size
    # It acts as a factor, so it has a long upper tail: to first order, that of a negative binomial count.
    variance = spread * (1 + excess * (2 + np.clip(now / before.clip(1e-12), 1, 4)) / 3)
    return Deviation(observed, expected, np.sign(now - before) * np.sqrt(deviance.clip(0) / variance))


def _divergence(p: Floats, q: Floats) -> Floats:
    p, q = p.clip(0, 1), q.clip(1e-12, 1 - 1e-12)
    return rel_entr(p, q) + rel_entr(1 - p, 1 - q)


def _dispersion(residuals: Floats, variances: Floats, times: Integers, freedom: int) -> Floats:
    """How many times more than by chance each series [series, times] varied round its trend; at least 1.

    A steady slide thus does not pass for noise, and hide itself. A few periods tell the figure badly, so
    each one is drawn towards the mean of all, the more so the better chance explains how they differ.
    """
    if freedom < 1:
        return np.ones(len(residuals))
    variances = variances.clip(1e-9)
    centred = times - (variances @ times / variances.sum(1))[:, None]
    slopes = (residuals * centred).sum(1) / (variances * centred**2).sum(1)
    squares = (residuals - slopes[:, None] * centred * variances) ** 2
    own = squares.sum(1) / variances.sum(1) * len(times) / freedom
    mean = own.mean()
    by_chance = 2 * mean**2 / freedom
    real = max(own.var(ddof=1) - by_chance, 0) if len(own) > 1 else 0
    return np.maximum(mean + (own - mean) * real / max(real + by_chance, 1e-9), 1)


def _significant(candidates: list[Alert], false_alarms: float) -> list[Alert]:
    """Those that stand a weighted Bonferroni correction. A kind's weight is shared among its series."""
    kinds = [alert.kind for alert in candidates]
    total = sum(sum(WEIGHTS[kind]) for kind in set(kinds))

    def level(alert: Alert) -> float:
        return (
            false_alarms * WEIGHTS[alert.kind][alert.direction == "falling"] / total / kinds.count(alert.kind)
        )

    return sorted((alert for alert in candidates if alert.p < level(alert)), key=lambda alert: alert.p)
