"""The encoder and its factor in the E-step, with no service."""

from dataclasses import replace

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from engine.clustering.centres import Centres
from engine.corpus.arrays import Corpus, Vectors
from engine.em.em_model import EmModel
from engine.em.options import Context
from engine.em.tagger import Tagger
from engine.encoder import bert
from engine.encoder.clauses import Clauses, clauses_of, summed_states
from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, MULTILINGUAL, encoder_for, open_source
from engine.means import unit
from engine.training.host import Host
from engine.training.options import TrainingOptions
from engine.training.run import prepare


@pytest.fixture(scope="module")
def encoder():
    return Encoder(open_source(ENGLISH))


def test_a_vector_is_the_one_that_sentence_transformers_gives(encoder):
    [vector] = unit(encoder.summed_states(["This is an example sentence"]))
    assert_allclose(vector[:3], [0.06765692, 0.06349598, 0.04871312], atol=1e-5)


def test_a_vector_does_not_depend_on_its_batch(encoder, tickets):
    texts = [each["text"] for each in tickets[::8]] + ["word " * 90, "pneumonoultramicroscopic " * 40]
    alone = [encoder.summed_states([text])[0] for text in texts]
    assert_allclose(unit(encoder.summed_states(texts)), unit(np.array(alone)), atol=2e-6)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(
        st.sampled_from(["cat", " and ", ", ", ". ", "\n", " ", "猫", "x" * 150, "!", "\ud800"]), max_size=40
    )
)
def test_the_clauses_hold_every_letter_once_and_in_order(parts):
    text = "".join(parts)
    starts, ends, clauses, _ = zip(*clauses_of(text + "z"), strict=True)
    spanned = "".join((text + "z")[start:end] for start, end in zip(starts, ends, strict=True))
    assert [*filter(str.isalpha, spanned)] == [*filter(str.isalpha, text + "z")]
    assert [*filter(str.isalpha, "".join(clauses))] == [*filter(str.isalpha, text + "z")]
    assert sorted(set(starts)) == list(starts)
    assert max(map(len, clauses)) <= 220


def test_each_token_gets_the_vector_of_its_own_clause(encoder):
    texts = ["", "The soup was far too cold, and my parcel never came.", "...", "Cold soup"]
    clauses = Clauses.of(texts)
    rows = clauses.holding(documents=np.array([1, 1, 3]), starts=np.array([4, 34, 5]))
    vectors = clauses.vectors(summed_states(encoder, clauses.texts), rows, neighbour_share=0.3)
    soup, parcel, cold_soup = vectors.clauses[vectors.rows]
    assert soup @ cold_soup > parcel @ cold_soup + 0.3
    assert vectors.documents.any(axis=1).tolist() == [False, True, False, True]


@pytest.mark.parametrize("whole_document", [False, True])
def test_meaning_is_one_more_factor_of_each_tag(whole_document):
    random, words, topics, tokens = np.random.default_rng(0), 30, 5, 3000
    clauses = np.float32(unit(random.normal(size=(400, 16))))
    centres = Centres.of(clauses.mean(0), clauses, np.arange(400) % 10, np.arange(10) % topics)
    phi = np.float32(random.dirichlet(np.ones(words), topics).T)
    model = EmModel(phi, np.full(topics, 500, np.float32), Context(whole_document=whole_document))
    plain = Corpus.of(np.split(random.integers(words, size=tokens), 100))
    rows = random.integers(400, size=tokens, dtype=np.int32)
    corpus = replace(plain, vectors=Vectors(clauses, rows, clauses[:100]))
    [(_, by_words, _)] = Tagger(model).distributions(plain)
    [(_, tags, _)] = Tagger(replace(model, centres=centres)).distributions(corpus)
    expected = by_words * centres.topic_weights(clauses, topics)[rows]
    assert_allclose(tags, expected / expected.sum(1, keepdims=True), atol=1e-5)


@pytest.mark.parametrize(
    ("texts", "options", "reason"),
    [
        (["The cat is on the mat."] * 3, {"preset": "thesis"}, "thesis"),
        ([["the", "cat"], "The cat is on the mat."], {}, "tokens"),
        (["The cat is on the mat. " * 250], {}, "average over 5,000"),
        (["cat dog pet", "loan cash debt"], {}, "no language"),
    ],
    ids=["thesis", "tokens", "long", "lists of words"],
)
def test_auto_stays_on_words_alone(texts, options, reason):
    training = prepare(
        texts, TrainingOptions.model_validate(options), {}, host=Host(find_encoder=pytest.fail)
    )
    assert (training.options.encoder, training.read.choice.warnings) == ("none", [])
    assert reason in training.read.choice.reasons["encoder"]


def test_the_encoder_follows_the_language():
    assert [*map(encoder_for, [["en"], ["en", "fr"], ["de"], ["yo"]])] == [
        ENGLISH,
        MULTILINGUAL,
        MULTILINGUAL,
        None,
    ]


@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize("topics", [None, 1, 50])
def test_a_tiny_corpus_gives_a_finite_model(encoder, tickets, count, topics):
    texts = [each["text"] for each in tickets[::23][:count]] + [""]
    options = TrainingOptions(topics=topics, passes=2, encoder=ENGLISH)
    training = prepare(texts, options, {}, host=Host(find_encoder=lambda _: encoder))
    model = training.model(list(training.passes())[-1])
    assert_allclose(Tagger(model.em).theta(model.encode(texts[:1])).sum(), 1, atol=1e-5)
    assert np.isfinite(model.fit_scale).all()


def test_a_checkpoint_of_other_themes_is_not_resumed(encoder, tickets):
    texts, options = [each["text"] for each in tickets], TrainingOptions(topics=4, passes=3)
    with_encoder, without = (
        prepare(texts, options, {}, host=Host(find_encoder=lambda _: encoder)),
        prepare(texts, options, {}),
    )
    own, other = (next(training.passes()).to_arrays() for training in (with_encoder, without))
    assert [next(with_encoder.passes(checkpoint)).passes for checkpoint in (own, other)] == [2, 1]


def test_of_a_large_table_of_word_pieces_only_the_rows_in_use_take_memory():
    table = np.arange(bert.LEAST_PAGED_BYTES // 4, dtype=np.float32).reshape(-1, 250)
    paged, process = bert._paged(table), psutil.Process()
    before = process.memory_info().shared
    assert np.array_equal(paged[::500], table[::500])
    assert process.memory_info().shared - before < table.nbytes / 4
    assert not np.shares_memory(paged, table)
