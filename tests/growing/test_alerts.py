"""Alerts: their rates on made-up counts, and what a user is told."""

import numpy as np
import pytest

from benchmarks.alerts import WEEKS, alerts_on, made_up
from tests.growing.conftest import Desk, ticket


def test_chance_seldom_raises_an_alert_and_a_doubling_mostly_does():
    chance = np.random.default_rng(0)
    for variation, weekday in (0, 6), (0, 1), (0.3, 6):
        raised = [bool(alerts_on(made_up(chance, 10, variation), WEEKS - 1, weekday)) for _ in range(100)]
        assert sum(raised) <= 8
    found = [alerts_on(made_up(chance, 10, doubled="exactly 40"), WEEKS - 2) for _ in range(100)]
    assert sum(any((each.topic, each.direction) == (0, "rising") for each in own) for own in found) >= 80


def usual_weeks(weeks):
    """Six tickets a day. Those of weekends are all on sport."""
    subjects = ["pets", "money"] * 3
    return [
        ticket(6 * day + place, "sport" if day % 7 > 4 else subject, day)
        for day in range(7 * weeks)
        for place, subject in enumerate(subjects)
    ]


def test_a_rise_is_told_and_an_unfinished_week_or_a_weekend_is_not(api):
    desk = Desk(api, usual_weeks(8))
    for query in {}, {"date_to": "2024-02-20"}, {"period": "day"}:
        assert api.json(f"{desk.model}/alerts", **query)["items"] == []
    desk.add([ticket(1000 + number, "money", 56 + number % 3, rating=1) for number in range(40)])
    desk.add([ticket(2000, "pets", 100_000)])
    answer = api.json(f"{desk.model}/alerts", period="week")
    assert (answer["start"], answer["end"], answer["documents"]) == ("2024-02-26", "2024-03-04", 40)
    money = api.json(f"{desk.model}/documents/t1000")["topic"]
    found = {(each["kind"], each["topic"], each["direction"]): each for each in answer["items"]}
    rise, fall = found["mentions", money, "rising"], found["rating", None, "falling"]
    assert (rise["documents"], rise["expected"]) == (40, pytest.approx(19, abs=1.5))
    assert (fall["field"], fall["value"], fall["expected"]) == ("rating", 1, pytest.approx(3, abs=0.3))
    assert answer["labels"][money] in rise["message"]


def test_a_corpus_with_no_dates_has_no_alerts(api, model_id):
    assert "no dates" in api.get(f"/v1/models/{model_id}/alerts").json()["detail"]
