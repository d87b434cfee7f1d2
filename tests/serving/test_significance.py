"""Intervals and marks, in seeded simulations with 20 topics of unequal size."""

import numpy as np
import pytest

from engine.analysis.impact import Membership, compare_means, compare_shares
from engine.analysis.trends import group_sums, movement

TOPICS, RUNS = 20, 400
SIZES = np.arange(1, TOPICS + 1) / sum(range(1, TOPICS + 1))
HAPPY, UNHAPPY = np.array([0.03, 0.02, 0.04, 0.15, 0.76]), np.array([0.35, 0.2, 0.15, 0.15, 0.15])


def normal(random, topics):
    """Each topic's true mean, and a value for each document."""
    means = random.uniform(-1, 1, TOPICS)
    return means, random.normal(means[topics], 1 + means[topics] ** 2 / 2)


def stars(random, topics):
    unhappy = random.random((TOPICS, 1)) ** 3
    chances = unhappy * UNHAPPY + (1 - unhappy) * HAPPY
    return chances @ np.arange(1, 6), 1.0 + random.multinomial(1, chances[topics]).argmax(1)


def one_each(topics):
    return Membership.of(np.arange(len(topics)), topics, len(topics), TOPICS)


def marks(periods, theta):
    return movement(group_sums([(periods, theta)], periods.max() + 1, TOPICS)).directions


@pytest.mark.parametrize("documents", [300, 2000])
@pytest.mark.parametrize("draw", [normal, stars])
def test_intervals_cover_a_planted_effect_95_times_in_100(draw, documents):
    random, covered = np.random.default_rng(0), []
    for _ in range(RUNS):
        topics = random.choice(TOPICS, documents, p=SIZES)
        truth, values = draw(random, topics)
        found = compare_means(one_each(topics), values)
        inside = (found.lows[:-1] <= truth) & (truth <= found.highs[:-1])
        covered += inside[found.documents[:-1] > 1].tolist()
    assert 0.945 <= np.mean(covered) <= 0.975


def test_shuffled_values_mark_a_topic_in_at_most_5_runs_in_100():
    random = np.random.default_rng(0)
    topics = random.choice(TOPICS, 600, p=SIZES)
    _, values = stars(random, topics)
    assert compare_means(one_each(topics), values).directions.any()
    shuffles = [random.permutation(values) for _ in range(RUNS)]
    assert np.mean([compare_means(one_each(topics), each).directions.any() for each in shuffles]) <= 0.05
    assert (
        np.mean([compare_shares(one_each(topics), each.astype(int), 6).directions.any() for each in shuffles])
        <= 0.05
    )


@pytest.mark.parametrize("growth", [1, 3], ids=["even", "mostly recent"])
@pytest.mark.parametrize(("documents", "periods"), [(100, 2), (1500, 2), (1500, 12)])
def test_shuffled_dates_mark_a_trend_in_at_most_5_runs_in_100(documents, periods, growth):
    random, weights = np.random.default_rng(0), float(growth) ** np.arange(periods)
    theta, dates = (
        random.dirichlet(SIZES, documents),
        random.choice(periods, documents, p=weights / weights.sum()),
    )
    assert np.mean([marks(random.permutation(dates), theta).any() for _ in range(RUNS)]) <= 0.05


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        (np.linspace(0.03, 0.12, 12), 1),
        (np.linspace(0.12, 0.03, 12), -1),
        ([0] * 9 + [0.1] * 3, 1),
        ([0.05] * 10 + [0.5, 0.05], 0),
    ],
    ids=["rise", "fall", "newcomer", "one busy month"],
)
def test_a_steady_change_is_marked_and_a_burst_is_not(shares, expected):
    random, months = np.random.default_rng(0), np.arange(3000) % 12
    topics = random.integers(1, TOPICS, 3000) * (random.random(3000) > np.take(shares, months))
    assert marks(months, np.eye(TOPICS)[topics]).tolist() == [expected] + [0] * (TOPICS - 1)
