"""The report's figures, as the numbers that its template draws. Places are percentages of a figure."""

from dataclasses import dataclass
from datetime import date
from math import floor, log10
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.exports.html_report.content import ReportContent, ReportedTopic

# Fewer documents than this say too little about a mean.
MIN_DOCUMENTS = 5
TOPICS_A_VALUE = 3
# A point of a chart stands for this many documents, or for fewer if the chart would have too few points.
POINT_DOCUMENTS, POINTS = 100, 40
# A marked difference is worth a reader's time from this ratio on.
MIN_RATIO = 1.2


@dataclass(frozen=True)
class MeansFigure:
    """The topics' means of one field, lowest first, on a common axis."""

    field: str
    type: dict[str, Any]
    missing: int
    overall: float
    rows: list[dict[str, Any]]
    left_out: int
    low: float
    high: float

    def place(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low or 1), 1)

    def show(self, value: float, sign: str = "") -> str:
        """The value, with as many decimals as tell the rows apart."""
        decimals = max(0, 2 - floor(log10(self.high - self.low or 1)))
        thousands = "," if abs(value) >= 10_000 else ""
        return f"{value:{sign}z{thousands}.{decimals}f}".replace("-", "−")

    def strongest(self, direction: str) -> list[dict[str, Any]]:
        """The subjects marked as above or below, those that move the overall mean most first."""
        marked = [row for row in self.rows if row["direction"] == direction and row["topic"].has_subject]
        return sorted(marked, key=lambda row: -abs(row["effect"]))

    def of(self, topic: ReportedTopic) -> dict[str, Any] | None:
        return next((row for row in self.rows if row["topic"] is topic), None)


@dataclass(frozen=True)
class TrendChart:
    """One topic's share by period. `middle` is the place where `earlier` gives way to `later`."""

    topic: ReportedTopic
    direction: str
    earlier: float
    later: float
    middle: float
    places: NDArray
    shares: NDArray

    @property
    def peak(self) -> float:
        return max(self.shares.max(), self.earlier, self.later)

    def depth(self, share: float) -> float:
        """How far below the chart's top a share lies."""
        return round(100 - 100 * float(share / self.peak), 1)

    @property
    def line(self) -> str:
        """The points of an SVG polyline."""
        return " ".join(f"{x},{self.depth(share)}" for x, share in zip(self.places, self.shares, strict=True))


@dataclass(frozen=True)
class RatingCourse:
    """A rating's mean by period, in all, and before and since the period that starts in the `middle`."""

    field: str
    period: str
    first: date
    middle: date
    last: date
    overall: float
    earlier: float
    later: float
    places: NDArray
    means: NDArray

    @property
    def low(self) -> float:
        return min(self.means.min(), self.overall)

    @property
    def high(self) -> float:
        return max(self.means.max(), self.overall)

    def depth(self, value: float) -> float:
        """How far below the chart's top a value lies."""
        return round(100 * float((self.high - value) / (self.high - self.low or 1)), 1)

    @property
    def line(self) -> str:
        """The points of an SVG polyline."""
        return " ".join(f"{x},{self.depth(mean)}" for x, mean in zip(self.places, self.means, strict=True))


def rating_course(content: ReportContent) -> RatingCourse | None:
    """None unless the rating has values in two periods."""
    rating, course = content.rating, content.rating_by_period
    if not rating or not course or len(course.items) < 2:
        return None
    counts, means = [each.documents for each in course.items], [each.mean or 0 for each in course.items]
    half = 1 + int(abs(np.cumsum(counts[:-1]) - sum(counts) / 2).argmin())
    earlier, later = (
        np.average(means[part], weights=counts[part]) for part in (slice(half), slice(half, None))
    )
    first, middle, last = (course.items[number].start for number in (0, half, -1))
    return RatingCourse(
        rating["field"],
        course.period,
        first,
        middle,
        last,
        rating["overall"],
        earlier,
        later,
        *_pooled(counts, means),
    )


def means_figures(content: ReportContent) -> list[MeansFigure]:
    """A figure for each numeric field, but for a rating that complaints and praise are ranked by."""
    figures, ranked_by = [], content.rating if any(content.opinions.values()) else None
    for impact in (each for each in content.impacts if each["kind"] == "numeric" and each is not ranked_by):
        rows = [impact["items"][topic.index] | {"topic": topic} for topic in content.topics]
        rows = sorted((row for row in rows if row["documents"] >= MIN_DOCUMENTS), key=lambda row: row["mean"])
        ends = [impact["overall"], *(row[end] for row in rows for end in ("low", "high"))]
        if rows and min(ends) < max(ends):
            left_out = len(content.topics) - len(rows)
            figures.append(
                MeansFigure(
                    impact["field"],
                    impact["type"],
                    impact["missing"],
                    impact["overall"],
                    rows,
                    left_out,
                    min(ends),
                    max(ends),
                )
            )
    return figures


def standouts(content: ReportContent) -> dict[str, list[dict[str, Any]]]:
    """For each categorical field, its values with the topics that are most over-represented in each."""
    tables = {}
    for impact in (each for each in content.impacts if each["kind"] == "categorical"):
        rows = {value["value"]: value | {"topics": []} for value in impact["overall"]}
        for topic in content.topics:
            item = impact["items"][topic.index]
            for cell in item["values"]:
                if cell["direction"] == "above" and cell["lift"] >= MIN_RATIO:
                    row = rows[cell["value"]]
                    share, usual = (
                        cell["documents"] / row["documents"],
                        item["documents"] / impact["documents"],
                    )
                    row["topics"].append({"topic": topic, "share": share, "usual": usual})
        for row in rows.values():
            row["topics"] = sorted(row["topics"], key=lambda each: each["usual"] - each["share"])[
                :TOPICS_A_VALUE
            ]
        tables[impact["field"]] = list(rows.values())
    return tables


def trend_charts(content: ReportContent) -> list[TrendChart]:
    """A chart for each topic that rises or falls, the largest changes first."""
    periods, moves = content.trends["items"], content.trends["topics"]
    if not moves:
        return []
    places, shares = _pooled(
        [period["documents"] - period["no_topic"] for period in periods],
        [period["shares"] for period in periods],
    )
    first_later = [period["start"] for period in periods].index(content.trends["middle"])
    middle = round(100 * (first_later - 0.5) / (len(periods) - 1), 1)
    charts = [
        TrendChart(
            topic, move["direction"], move["earlier"], move["later"], middle, places, shares[:, topic.index]
        )
        for topic in content.topics
        if (move := moves[topic.index])["direction"]
    ]
    return sorted(charts, key=lambda chart: -abs(chart.later - chart.earlier))


def _pooled(documents: list[int], values: list[Any]) -> tuple[NDArray, NDArray]:
    """The places and values of a chart's points. Thin periods are joined, as alone they show only noise."""
    counts = np.array(documents)
    enough = min(POINT_DOCUMENTS, counts.sum() / POINTS)
    pools: list[list[int]] = [[]]
    for number in np.flatnonzero(counts).tolist():
        if counts[pools[-1]].sum() >= enough and counts[number:].sum() >= enough / 2:
            pools.append([])
        pools[-1].append(number)
    places = [np.average(pool, weights=counts[pool]) for pool in pools]
    means = [np.average([values[n] for n in pool], axis=0, weights=counts[pool]) for pool in pools]
    return (100 * np.array(places) / (len(counts) - 1)).round(1), np.array(means)
