from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from engine.corpus.arrays import Corpus
from engine.means import ratio
from engine.quality import evaluation_context
from engine.quality.independence import Simulator, TaggedSample, statistic_sums, token_losses, upper_threshold
from engine.quality.measures import measure
from engine.quality.options import Independence

WORDS, TOPICS = 4, 3
PHI = np.random.default_rng(0).dirichlet(np.ones(WORDS), TOPICS).T
LOSSES = {
    "kl": lambda observed, p, _: log(observed / p),
    "log": lambda _, p, __: log(1 / p),
    "binary": lambda _, p, length: p < 0.7 / length,
}


def tagged(documents):
    rng, corpus = np.random.default_rng(1), Corpus.of(documents)
    p = rng.dirichlet(np.ones(TOPICS), len(corpus.words))
    topics = np.broadcast_to(np.arange(TOPICS), p.shape)
    return TaggedSample(corpus, topics, p, rng.dirichlet(np.ones(TOPICS), len(corpus)))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.integers(0, WORDS - 1), max_size=8), min_size=1, max_size=4),
    st.sampled_from(list(LOSSES)),
    st.booleans(),
)
def test_the_four_statistics_agree_with_the_dense_formulas(documents, loss, ignore_counts):
    text = tagged(documents)
    n_tdw, losses = np.zeros((TOPICS, len(documents), WORDS)), np.zeros((len(documents), WORDS))
    rows = iter(text.p)
    for d, words in enumerate(documents):
        counts = Counter(set(words) if ignore_counts else words)
        for w in words:
            n_tdw[:, d, w] += next(rows) / (words.count(w) if ignore_counts else 1)
            losses[d, w] = LOSSES[loss](counts[w] / counts.total(), PHI[w] @ text.theta[d], counts.total())
    slots, main = np.arange(1, PHI.size + 1).reshape(PHI.shape), np.full(len(documents), 1)
    sums = statistic_sums(text, *token_losses(text, PHI, loss, 0.7, ignore_counts), slots, main)

    def mean(*axes):
        return ratio((n_tdw * losses).sum(axes), n_tdw.sum(axes))

    for found, expected in zip(sums, [mean(1, 2), mean(1).T.ravel(), mean(0, 2), mean(2)[1]], strict=True):
        np.testing.assert_allclose(ratio(*found), expected, atol=1e-9)


def test_s_d_is_the_kl_divergence_from_the_model():
    text = tagged([[0, 0, 1, 3]])
    weights, losses = token_losses(text, PHI, "kl")
    assert np.average(losses, weights=weights) == pytest.approx(
        stats.entropy([2, 1, 0, 1], PHI @ text.theta[0])
    )


def test_simulated_words_follow_phi_and_the_tags():
    phi = np.array([[0.5, 0], [0.5, 0], [0, 0.1], [0, 0.9], [0, 0]])
    count = 20_000
    text = TaggedSample(
        Corpus.of([[4] * count]), np.tile([1, 0], (count, 1)), np.tile([0.6, 0.2], (count, 1)), None
    )
    words = Simulator(phi, np.random.default_rng(0)).rewrite(text).words
    np.testing.assert_allclose(np.bincount(words) / count, [0.125, 0.125, 0.075, 0.675], atol=0.01)


def test_a_threshold_is_passed_as_often_as_its_level_says():
    draws = np.random.default_rng(0).normal(3, 2, (5, 40_000))
    assert np.mean(draws[0] > upper_threshold(draws[1:], 0.05)) == pytest.approx(0.05, abs=0.005)


def test_a_threshold_needs_two_simulations_in_which_the_statistic_exists():
    simulated = np.array([[1, 1, np.nan], [3, np.nan, np.nan]])
    np.testing.assert_allclose(upper_threshold(simulated, 0.05), [2 + 6.313752 * 3**0.5, np.nan, np.nan])


def test_text_that_obeys_the_model_rarely_passes_its_thresholds(planted):
    scores = measure(planted.context(planted.documents(400)), Independence(level=0.01))
    for name in ("s_d", "s_td"):
        assert np.mean(scores.documents[name] > scores.documents[f"{name}_threshold"]) <= 0.05
    words = [word for topic in scores.topics["words"] for word in topic]
    assert np.mean([word["s_wt"] > word["s_wt_threshold"] for word in words]) <= 0.05


def test_batches_change_no_statistic(planted, monkeypatch):
    subject = planted.context([[], *planted.documents(30)])
    whole = measure(subject, Independence(simulations=3))
    monkeypatch.setattr(evaluation_context, "BATCH_DOCUMENTS", 7)
    batched = measure(subject, Independence(simulations=3))
    np.testing.assert_allclose(batched.topics["s_t"], whole.topics["s_t"], rtol=1e-4)
    np.testing.assert_allclose(batched.documents["s_d"], whole.documents["s_d"], rtol=1e-4)
