"""Scores of model-written clauses, by the real English encoders."""

import io
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from engine.sentiment.fitting import HEADS, examples, examples_digest, shipped_head
from engine.sentiment.head import SIGNS, Head
from engine.sentiment.reader import SentimentReader
from engine.sentiment.scores import NEUTRAL_BAND, overall, signs
from engine.sentiment.vector_source import VectorSource, english_source

CLAUSES = {
    "Great experience": 1,
    "The ferry crew were really friendly.": 1,
    "and the tent did not leak at all,": 1,
    "I couldn't fault the vet.": 1,
    "Bad experience": -1,
    "The ferry crew were not friendly at all.": -1,
    "Please add a way to pin a chat": -1,
    "it crashes as soon as I open the camera": -1,
    "we waited two hours for a table": -1,
    "The cabin crew were not friendly at all": -1,
    "App keeps crashing": -1,
    "No complaints": 1,
    "Could not be better": 1,
    "We stayed three nights in May": 0,
    "Nothing.": 0,
    "We took the ferry on Saturday.": 0,
    "How do I reverse a linked list in Kotlin?": 0,
    "The senate passed the bill on Tuesday.": 0,
    "": 0,
}


@pytest.fixture(scope="module")
def reader(second):
    return SentimentReader.of(english_source(second))


@pytest.fixture(scope="module")
def own_reader(english):
    return SentimentReader.of(VectorSource(english))


def test_praise_complaints_requests_and_facts_get_their_signs(reader):
    assert dict(zip(CLAUSES, signs(reader.scores(list(CLAUSES))).tolist(), strict=True)) == CLAUSES


def test_the_band_round_zero_is_neutral_up_to_its_edges():
    scores = [-1, -NEUTRAL_BAND - 0.01, -NEUTRAL_BAND, 0, NEUTRAL_BAND, NEUTRAL_BAND + 0.01, 1]
    assert signs(scores).tolist() == [-1, -1, 0, 0, 0, 1, 1]


def test_neutral_clauses_do_not_dilute_an_opinion_and_opposite_ones_cancel():
    scores = np.array([0.9, 0, 0, 0.8, -0.8, 0, -0.9, 0.3], np.float32)
    assert_allclose(overall(scores, np.array([0, 3, 5, 6])), [0.9, 0, 0, -0.6], atol=1e-5)
    assert overall(scores[:0], np.array([], int)).shape == (0,)


def test_the_shipped_heads_were_fitted_to_the_present_examples():
    """If not, run `python -m engine.sentiment.fitting`."""
    assert [str(np.load(file)["examples"]) for file in HEADS.glob("*.npz")] == [examples_digest()] * 3


def test_the_shipped_heads_fit_a_sample_of_the_examples(reader, own_reader):
    clauses, truth = zip(*random.Random(0).sample(list(examples().items()), 100), strict=True)
    for each, least in (reader, 0.85), (own_reader, 0.7):
        assert shipped_head(each.source)
        assert np.mean(signs(each.scores(list(clauses))) == truth) >= least


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.text(max_size=30) | st.sampled_from(list(CLAUSES)), max_size=5))
def test_a_score_does_not_depend_on_its_batch(reader, clauses):
    scores = reader.scores(clauses)
    assert (scores.dtype, scores.shape, bool(np.all(abs(scores) <= 1))) == (np.float32, (len(clauses),), True)
    assert_allclose(scores, [reader.scores([clause])[0] for clause in clauses], atol=1e-5)


def test_a_head_on_the_models_encoder_reads_the_states_that_it_is_given(reader, own_reader, english):
    clauses = list(CLAUSES)
    states = english.summed_states(clauses)
    assert_allclose(
        own_reader.scores(["unread"] * len(clauses), states), own_reader.scores(clauses), atol=1e-6
    )
    assert_array_equal(reader.scores(clauses, states), reader.scores(clauses))


def test_a_head_recovers_the_probabilities_that_made_its_examples():
    """They are not linear: one dimension gives the side, and the size of another makes a fact."""
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(10_000, 4))
    side, factual = 2 * vectors[:, 0], 2 * abs(vectors[:, 1])
    planted = softmax(np.stack([-side, factual, side], 1), axis=1)
    drawn = np.argmax(np.log(planted) + chance.gumbel(size=planted.shape), 1) - 1
    shifted = 5 + vectors * [0.01, 1, 10, 1]
    assert abs(Head.fitted(shifted, drawn).scores(shifted) - planted @ SIGNS).mean() < 0.03


def test_a_stored_reader_keeps_its_own_head_and_finds_its_encoder_by_id(reader, english, second):
    earlier = SentimentReader(reader.source, reader.head._replace(weights=-reader.head.weights))
    np.savez(file := io.BytesIO(), **earlier.to_arrays())
    stored = SentimentReader.from_arrays(
        np.load(io.BytesIO(file.getvalue())), english, {second.id: second}.get
    )
    assert_array_equal(stored.scores(list(CLAUSES)), earlier.scores(list(CLAUSES)))
    assert SentimentReader.from_arrays({}, english, {}.get) is None


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("sentiment_hidden_weights", lambda weights: weights[1:], "of size 384"),
        ("sentiment_weights", lambda weights: weights.astype(np.int8), "of size 384"),
        ("sentiment_bias", lambda bias: bias * np.nan, "not finite"),
        ("sentiment_source", lambda source: source[:-1], "Invalid JSON"),
        ("sentiment_source", lambda source: np.array(source.tobytes().replace(b", 6,", b", 13,")), "a layer"),
    ],
)
def test_a_damaged_reader_is_refused(reader, english, second, name, damage, cause):
    arrays = reader.to_arrays()
    with pytest.raises(ValueError, match=cause):
        SentimentReader.from_arrays(arrays | {name: damage(arrays[name])}, english, lambda _: second)
