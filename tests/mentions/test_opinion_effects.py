"""The effects of complaints and praise, in seeded simulations with 12 topics of unequal size."""

import numpy as np
import pytest

from engine.analysis.opinion_effects import opinion_effects
from engine.tagging.mentions import MentionedTopics

TOPICS, RUNS = 12, 200
RATES = np.geomspace(0.01, 0.4, TOPICS)


def mentioned(faults, praises):
    documents, topics = np.nonzero(faults | praises)
    positive, negative = praises[documents, topics], faults[documents, topics]
    return MentionedTopics(documents, topics, positive, negative, np.zeros_like(positive))


def opinions(random, documents):
    """An unhappy writer faults several things at once, so no topic's complaints are independent."""
    unhappy = random.random((documents, 1)) ** 2
    speaks = random.random((documents, TOPICS)) < RATES * (0.6 + unhappy)
    faults = speaks & (random.random(speaks.shape) < unhappy)
    return faults, speaks & ~faults


def even_noise(random, expected, faults):
    return expected + random.normal(0, 0.8, len(expected))


def noisier_complaints(random, expected, faults):
    return expected + random.normal(0, 0.3 + 0.8 * faults.any(1))


def stars(random, expected, faults):
    return 1 + random.binomial(4, np.clip((expected - 1) / 4, 0, 1))


@pytest.mark.parametrize("documents", [300, 3000])
@pytest.mark.parametrize("rate", [even_noise, noisier_complaints, stars])
def test_planted_effects_come_back_within_their_intervals_95_times_in_100(rate, documents):
    random, covered = np.random.default_rng(0), []
    for _ in range(RUNS):
        truths = random.uniform(-0.9, 0, TOPICS), random.uniform(0, 0.2, TOPICS)
        faults, praises = opinions(random, documents)
        ratings = rate(random, 4 + faults @ truths[0] + praises @ truths[1], faults)
        for found, truth in zip(
            opinion_effects(mentioned(faults, praises), ratings, TOPICS), truths, strict=True
        ):
            covered += ((found.lows <= truth) & (truth <= found.highs))[found.documents > 1].tolist()
    assert 0.945 <= np.mean(covered) <= 0.98


def test_a_harmless_complaint_is_not_blamed_for_the_one_that_it_comes_with():
    random = np.random.default_rng(0)
    costly = random.random(2000) < 0.3
    faults = np.column_stack([costly, random.random(2000) < np.where(costly, 0.8, 0.05)])
    ratings = 1e9 + random.normal(-2.0 * costly, 0.5)
    complaint, praise = opinion_effects(mentioned(faults, np.zeros_like(faults)), ratings, 2)
    assert complaint.effects == pytest.approx([-2, 0], abs=0.1)
    assert np.isnan(praise.effects).all()


def test_complaints_that_always_come_together_share_the_blame_and_say_so():
    faults = np.tile(np.arange(400)[:, None] < 100, 2)
    ratings = np.random.default_rng(0).normal(4 - 2.0 * faults[:, 0], 0.5)
    complaint, _ = opinion_effects(mentioned(faults, np.zeros_like(faults)), ratings, 2)
    assert complaint.effects == pytest.approx([-1, -1], abs=0.1)
    assert (complaint.lows < -2).all()
    assert (complaint.highs > 0).all()
