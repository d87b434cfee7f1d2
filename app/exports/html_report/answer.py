"""What the report leads with, as the dashboard's summary does: opinions by their cost, and what changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from app.documents.alerts import Alerts, get_alerts
from app.documents.filters import SelectedDocuments
from app.exports.html_report.quotes import Quote, quotes_of
from engine.analysis.alerts import AlertPeriod
from engine.analysis.trends import Period

Side = Literal["negative", "positive"]

RANKED, QUOTES = 5, 2
MEMBERS: dict[Side, str] = {"negative": "complaint", "positive": "praise"}


@dataclass(frozen=True)
class RankedOpinion:
    """The complaints about a topic, or its praise. `effect` is the API's, if there is a rating to go by."""

    topic: int
    documents: int
    effect: dict[str, Any] | None
    quotes: list[Quote]


def ranked_opinions(
    selection: SelectedDocuments, side: Side, subjects: Sequence[int], rating: dict[str, Any] | None
) -> list[RankedOpinion]:
    """The subjects whose opinions of this side move the rating most, or else those that have the most."""
    counts = selection.mentioned.saying(side).counts(selection.stored.model.warm.topics).tolist()
    estimates = {item["index"]: item[MEMBERS[side]] for item in (rating["items"] if rating else [])}
    effects = {topic: each for topic, each in estimates.items() if each["effect"] is not None}
    towards = _worse_end(rating) * (1 if side == "negative" else -1) if rating else 0

    def weight(topic: int) -> tuple[float, int]:
        return towards * effects[topic]["total"] if topic in effects else 0, counts[topic]

    ranked = sorted((topic for topic in subjects if counts[topic]), key=weight, reverse=True)
    return [
        RankedOpinion(
            topic,
            counts[topic],
            effects.get(topic),
            quotes_of(selection.mentioning(topic, side), topic, QUOTES),
        )
        for topic in ranked[:RANKED]
    ]


def _worse_end(rating: dict[str, Any]) -> int:
    """−1 for the low end and 1 for the high, whichever complaints pull towards: on some scales 1 is best."""
    pulls = ((item["complaint"]["total"] or 0) - (item["praise"]["total"] or 0) for item in rating["items"])
    return int(np.sign(sum(pulls)))


def latest_changes(selection: SelectedDocuments, trend_period: Period) -> Alerts | None:
    """The alerts of the latest period, which is that of the trends, but from a week to a year."""
    if not selection.stored.corpus.read_as.get("date_column"):
        return None
    period: AlertPeriod = (
        "week" if trend_period == "day" else "year" if trend_period == "decade" else trend_period
    )
    found = get_alerts(selection, period)
    return found if found.earlier_periods else None
