"""Training with many topics, where each span's tokens are shared among the few that are in play."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.corpus.arrays import Corpus
from engine.em import shortlist, trainer
from engine.em.fit import fit
from engine.em.guidance import Guidance
from engine.em.options import THESIS_CONTEXT, Context, FitOptions
from engine.em.state import Progress
from engine.em.tagger import Tagger
from tests.em.test_contexts import attention, norm

WORDS, TOPICS = 800, 40
OPTIONS = FitOptions(TOPICS, passes=4, holdout=0.05)


@pytest.fixture(scope="module")
def corpus():
    """40 topics of 20 words. A text is 1 to 12 runs of 70 tokens, each run on one topic but for a fifth."""
    random = np.random.default_rng(0)
    topics = random.integers(TOPICS, size=1200).repeat(70)
    topics = np.where(random.random(len(topics)) < 0.2, random.integers(TOPICS, size=len(topics)), topics)
    offsets = np.unique(np.minimum(70 * random.integers(1, 13, size=400).cumsum(), len(topics)))
    return Corpus(
        (20 * topics + random.integers(20, size=len(topics))).astype(np.int32), np.append(0, offsets)
    )


@pytest.fixture(autouse=True)
def even_for_a_small_corpus(monkeypatch):
    monkeypatch.setattr(shortlist, "LITTLE_WORK", 1000)


def trained(corpus, start=None, options=OPTIONS):
    *_, last = fit(corpus, WORDS, options, start)
    return last


def checkpoint(counts, passes):
    """Training is to start from these n_wt."""
    sizes = counts.sum(0)
    return {"phi": counts / sizes, "topic_counts": sizes, **Progress(0, passes, "passes").to_arrays()}


def leads(scores, count):
    """For each row's `count` largest scores, how far they are above the next one; zero for the others."""
    return np.maximum(scores - np.sort(scores)[..., -count - 1, None], 0)


def test_a_pass_agrees_with_the_formulas(corpus):
    counts, context = np.random.default_rng(1).gamma(0.2, 0.1, (WORDS, TOPICS)), Context()
    texts = Corpus(corpus.words[:3000], np.array([0, 0, 1, 9, 280, 3000]), np.array([100]))
    p_t, smoothed = norm(counts.sum(0)), counts + context.smoothing
    votes, expected = leads(counts / smoothed.sum(1, keepdims=True) / p_t**0.75, 4), np.zeros_like(counts)
    for words in np.split(texts.words, shortlist.short_spans(texts).offsets[1:-1]):
        scores, own = votes[words].sum(0) + p_t, norm(smoothed)[words]
        weights = np.minimum(4 * leads(scores, 8) / scores, 1) ** 2
        alpha = attention(Corpus(words, np.array([0, len(words)]), np.array([0])), context)
        np.add.at(expected, words, norm(own * ((alpha @ own + p_t) / p_t) ** 3 * weights))
    kept = np.maximum(np.minimum(counts.sum(0), context.smoothing * WORDS / 8) - expected.sum(0), 0)
    expected += kept * counts / counts.sum(0)

    found = trained(texts, checkpoint(counts, 1), FitOptions(TOPICS)).to_arrays()

    assert_allclose(found["phi"], expected / expected.sum(0), atol=1e-4)
    assert_allclose(found["topic_counts"], norm(expected.sum(0)) * 3000, rtol=1e-3)


def test_planted_topics_come_back_as_pure_as_with_all_topics_in_play(corpus, monkeypatch):
    few = trained(corpus).model
    monkeypatch.setattr(shortlist, "FEW_TOPICS", TOPICS)
    every = trained(corpus).model
    ours, exact = (each.phi.reshape(TOPICS, 20, TOPICS).sum(1).max(1).mean() for each in (few, every))
    assert ours != exact
    assert ours > max(0.99 * exact, 0.7)


def test_blocks_that_cut_spans_and_resuming_change_nothing(corpus, monkeypatch):
    states = list(fit(corpus, WORDS, OPTIONS))
    expected = states[-1].to_arrays()["phi"]
    assert_allclose(trained(corpus, states[1].to_arrays()).to_arrays()["phi"], expected, atol=1e-6)
    monkeypatch.setattr(trainer, "STRIPS", (1 << 14,))
    assert_allclose(trained(corpus).to_arrays()["phi"], expected, atol=1e-6)


def test_rounding_does_not_decide_between_tied_topics(corpus):
    """Every topic has a twin, so each vote and each shortlist ends in a tie, which the noise breaks."""
    random = np.random.default_rng(2)
    counts = random.gamma(0.2, 5, (WORDS, TOPICS // 2)).repeat(2, axis=1)[:, [0, *range(TOPICS - 1)]]
    noisy = (counts * (1 + 1e-7 * random.standard_normal(counts.shape)) for _ in range(2))
    first, second = (trained(corpus, checkpoint(each, 2)).to_arrays()["phi"] for each in noisy)
    assert_allclose(first, second, atol=1e-4)


def test_a_topic_that_no_word_votes_for_does_not_starve_and_draw_all_tags(corpus):
    counts = 100 * np.eye(TOPICS).repeat(20, axis=0) + np.random.default_rng(3).uniform(
        0.5, 1, (WORDS, TOPICS)
    )
    counts[:, 0] = 0.02
    model = trained(corpus, checkpoint(counts, 1)).model
    assert model.topic_counts.sum() == pytest.approx(len(corpus.words), rel=1e-4)
    assert Tagger(model).theta(corpus)[:, 0].mean() < 0.1


@pytest.mark.parametrize(
    "change",
    [{"topics": 32}, {"start": "random"}, {"context": THESIS_CONTEXT}, {"context": Context(window=100)}],
    ids=["few topics", "random start", "thesis", "wide window"],
)
def test_all_topics_stay_in_play_where_a_shortlist_would_change_the_model(change):
    assert shortlist.suits(OPTIONS, Guidance(), WORDS, 10**6)
    assert not shortlist.suits(replace(OPTIONS, **change), Guidance(), WORDS, 10**6)
