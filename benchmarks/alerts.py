"""How often alerts catch a topic that doubles, and how often they are raised by chance.

python -m benchmarks.alerts                # made-up counts, in this process
python -m benchmarks.alerts apps.jsonl.gz  # also a dated corpus: day by day, and with shuffled dates
"""

import argparse
import random
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks.corpora import load
from benchmarks.tables import show
from engine.analysis.alerts import Alert, Observations, find_alerts
from engine.tagging.mentions import MentionedTopics
from tests.harness.service import Api, running

MONDAY, WEEKS = np.datetime64("2024-01-01"), 15
WEEKDAYS = np.array([3, 3, 3, 3, 2, 1, 1]) / 16
WEEKLY = 20
Row = dict[str, object]


def made_up(
    chance: np.random.Generator, topics: int, variation: float = 0, doubled: str = ""
) -> Observations:
    """Each topic has 20 documents a week, times a weekly factor with this coefficient of variation.

    Weekends are quiet but for the last topic. In the last two weeks, topic 0 may have "twice the rate", or
    "exactly 40" documents.
    """
    rates = np.full((WEEKS, topics), float(WEEKLY))
    rates[-2:, 0] *= 2 if doubled else 1
    counts = chance.poisson(
        rates * (chance.gamma(variation**-2, variation**2, rates.shape) if variation else 1)
    )
    if doubled == "exactly 40":
        counts[-2:, 0] = 2 * WEEKLY
    weeks, topic = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), topics)
    size = len(topic)
    weekdays = np.where(
        topic == topics - 1, chance.choice(7, size, p=WEEKDAYS[::-1]), chance.choice(7, size, p=WEEKDAYS)
    )
    faults = chance.random(size) < 0.4
    mentioned = MentionedTopics(
        np.arange(size, dtype=np.int32), topic.astype(np.int32), ~faults, faults, ~faults
    )
    ratings = {"rating": chance.choice([1.0, 2, 3, 4, 5], size, p=[0.3, 0.05, 0.1, 0.1, 0.45])}
    return Observations(MONDAY + 7 * weeks + weekdays, mentioned, chance.random(size) < 0.05, ratings, topics)


def alerts_on(seen: Observations, week: int, weekday: int = 6) -> list[Alert]:
    return find_alerts(seen, "week", MONDAY + 7 * week + weekday).alerts


def caught(topics: int, trials: int) -> Row:
    """The share of trials with a rising alert for the doubled topic, in its first and by its second week."""
    chance, row = np.random.default_rng(topics), {}
    for doubled in "exactly 40", "twice the rate":
        hits = np.zeros((trials, 2), bool)
        for trial in range(trials):
            seen = made_up(chance, topics, doubled=doubled)
            for week in 0, 1:
                found = alerts_on(seen, WEEKS - 2 + week)
                hits[trial, week] = any((each.topic, each.direction) == (0, "rising") for each in found)
        row |= {f"{doubled}: week 1": hits[:, 0].mean(), f"{doubled}: by week 2": hits.any(1).mean()}
    return {"topics": topics, **row}


def by_chance(topics: int, variation: float, trials: int) -> Row:
    """The share of weeks with any alert, when nothing changes."""
    chance = np.random.default_rng(topics)
    raised = np.array(
        [
            [bool(alerts_on(seen, WEEKS - 1, weekday)) for weekday in range(7)]
            for seen in (made_up(chance, topics, variation) for _ in range(trials))
        ]
    )
    return {
        "topics": topics,
        "variation": variation,
        "asked at its end": raised[:, -1].mean(),
        "asked daily": raised.any(1).mean(),
    }


def document(row: dict) -> dict:
    return {"id": row["id"], "text": row["text"], "meta": {"date": row["date"], "rating": row["rating"]}}


def replayed(api: Api, rows: list[dict], first_days: int) -> Iterator[Row]:
    """Train on the first days, add each later one, and ask for the day's and the week's alerts."""
    days = [(day, [*own]) for day, own in groupby(rows, lambda row: row["date"][:10])]
    corpus_id = api.upload([document(row) for _, own in days[:first_days] for row in own])
    model_id = api.train(corpus_id, encoder="none", sentiment=False, topics=20)
    api.put("/v1/aliases/replay", json={"model_id": model_id}).raise_for_status()
    for day, own in days[first_days:]:
        api.finish(api.json(f"/v1/corpora/{corpus_id}/documents", {"documents": [*map(document, own)]}))
        row: Row = {"day": day, "documents": len(own), "rating": np.mean([each["rating"] for each in own])}
        for period in "day", "week":
            items = api.json("/v1/models/replay/alerts", period=period)["items"]
            row[period + "'s alerts"] = ", ".join(
                sorted({f"{each['field'] or each['kind']} {each['direction']}" for each in items})
            )
        yield row


def shuffled(api: Api, rows: list[dict], times: int) -> Row:
    """The share of days with any alert, when the documents swap their dates."""
    raised = []
    for seed in range(times):
        dates = random.Random(seed).sample([row["date"] for row in rows], len(rows))
        corpus_id = api.upload(
            [document(row | {"date": date}) for row, date in zip(rows, dates, strict=True)]
        )
        api.finish(api.json("/v1/models/replay/taggings", {"corpus_id": corpus_id}))
        for day in sorted({date[:10] for date in dates})[3:]:
            answer = api.json("/v1/models/replay/alerts", period="day", date_to=day, corpus_id=corpus_id)
            raised.append(bool(answer["items"]))
    return {"periods": len(raised), "with an alert": np.mean(raised)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--shuffles", type=int, default=10)
    given = parser.parse_args()
    if given.trials:
        show("A topic doubles", [caught(topics, given.trials) for topics in (5, 10, 20, 40)])
        show(
            "Nothing changes",
            [by_chance(topics, variation, given.trials) for topics in (5, 20) for variation in (0, 0.3)],
        )
    if given.corpus:
        with running() as service:
            dated = sorted(load(given.corpus), key=lambda row: row["date"])
            show("Day by day", [*replayed(service.api, dated, first_days=2)])
            show("Shuffled dates", [shuffled(service.api, dated, given.shuffles)])
