"""Corpora that the encoder does not read in full: large ones, and long documents."""

import io
import random
from collections import ChainMap, Counter
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal

from engine.corpus import parts
from engine.corpus.group import ALONE
from engine.corpus.parts import TextParts
from engine.em.options import Context
from engine.em.tagger import Tagger
from engine.encoder.encoder import Encoder
from engine.encoder.predictor import EncodedSample, Predictor, text_hash
from engine.encoder.sources import ENGLISH, open_source
from engine.errors import InputError
from engine.model import model_file
from engine.tagging.document_fit import NO_TOPIC, judge_documents
from engine.training import predicting
from engine.training.encoding import read_corpus
from engine.training.host import Host
from engine.training.options import TrainingOptions
from engine.training.predicting import ClauseCounts, PredictionPlan
from engine.training.run import prepare
from tests.encoder.conftest import SUBJECTS, TIMES
from tests.harness.thread_group import by_members

PLACES = ["", " in town", " at home", " near work", " on holiday", " abroad", " in the rain", " at noon"]
TEXTS = [
    (subject, f"{complaint}{place}{time}")
    for subject, complaints in SUBJECTS.items()
    for complaint in complaints
    for place in PLACES
    for time in TIMES
]
random.Random(0).shuffle(TEXTS)
TRAINED, UNSEEN = [text for _, text in TEXTS[:1300]], [text for _, text in TEXTS[1300:]]
FOREIGN = ["The moon orbits a distant planet", "Parliament passed the budget", "Mozart composed operas"]
OPTIONS = TrainingOptions(topics=4, passes=2, sentiment=False)


class CountingEncoder(Encoder):
    def __init__(self, source):
        super().__init__(source)
        self.encoded = []

    def summed_states(self, sentences):
        self.encoded.extend(sentences)
        return super().summed_states(sentences)


@pytest.fixture(scope="module")
def encoder():
    return CountingEncoder(open_source(ENGLISH))


@contextmanager
def as_if_large():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(predicting, "LEAST_CHARACTERS", sum(map(len, TRAINED)) - 1000)
        patch.setattr(predicting, "SAMPLE_SCALE", 12)
        yield patch


@pytest.fixture(scope="module")
def training(encoder):
    with as_if_large():
        return prepare(TRAINED, OPTIONS, {}, host=Host(find_encoder=lambda _: encoder))


def stored(model, encoder):
    file = io.BytesIO(b"".join(model_file.write(model, {})))
    return model_file.read(file, 1 << 30, lambda _: encoder)[0]


@pytest.fixture(scope="module")
def model(training, encoder):
    return stored(training.model(list(training.passes())[-1]), encoder)


def topics(model, texts):
    corpus = model.encode(texts)
    return judge_documents(model, corpus, Tagger(model.em).theta(corpus)).topics


def test_most_new_text_is_not_encoded_and_gets_the_topic_that_it_would_have(model, encoder):
    encoder.encoded.clear()
    predicted = topics(model, UNSEEN)
    assert 0.1 < len(encoder.encoded) / len(UNSEEN) < 0.5
    assert np.mean(predicted == topics(replace(model, predictor=None), UNSEEN)) > 0.97
    assert len(set(predicted.tolist()) - {NO_TOPIC}) == 4


def test_text_on_other_subjects_is_in_doubt_and_gets_no_topic(model, encoder):
    assert not model.predictor.predict(encoder, FOREIGN).is_sure_of_vector.any()
    assert (topics(model, FOREIGN) == NO_TOPIC).all()


def test_a_stored_model_reads_its_corpus_as_training_did(training, model):
    read = model.encode(TRAINED[:100]).vectors.documents
    assert_allclose(read, training.sample.corpus.vectors.documents[:100], atol=1e-3)


def test_workers_share_the_encoding_and_get_the_vectors_of_a_lone_one(encoder):
    def read(group):
        host = Host(group, find_encoder=lambda _: encoder, identify_encoder=lambda _: encoder)
        corpus = read_corpus(TextParts.of(TRAINED), OPTIONS, Context(), None, host).corpus
        return {number: corpus.part(number).vectors.documents for number in corpus.numbers}

    def vectors_and_work(members):
        encoder.encoded.clear()
        return dict(ChainMap(*by_members(members, read, kinds="biufU"))), Counter(encoder.encoded)

    with as_if_large() as patch:
        patch.setattr(parts, "PART_CHARACTERS", 10_000)
        patch.setattr(predicting, "CLAUSES_AT_ONCE", 100)
        read(ALONE)  # The encoder's first use of some words is remembered.
        (alone, lone_work), (shared, shared_work) = map(vectors_and_work, (1, 2))
    assert len(alone) > 2
    assert_equal(shared, alone)
    assert shared_work == lone_work


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(st.sampled_from(["", "\u200b", "!", *UNSEEN[:20], *FOREIGN]) | st.text(max_size=20), max_size=6)
)
def test_a_prediction_does_not_depend_on_its_batch(model, encoder, clauses):
    together = model.predictor.predict(encoder, clauses)
    for row, clause in enumerate(clauses):
        for alone, among in zip(model.predictor.predict(encoder, [clause]), together, strict=True):
            assert_allclose(alone[0], among[row], atol=1e-5, equal_nan=False)


@pytest.mark.parametrize("name", ["weights", "features", "mean", "limits"])
def test_a_file_with_a_damaged_predictor_is_refused(model, encoder, name):
    damaged = replace(model.predictor, **{name: getattr(model.predictor, name)[1:]})
    with pytest.raises(InputError, match="the predictor"):
        stored(replace(model, predictor=damaged), encoder)


@pytest.mark.parametrize("is_told_by_words", [True, False])
def test_a_sentiment_is_sure_only_where_words_tell_it(encoder, is_told_by_words):
    draw = np.random.default_rng(0)
    clauses = sorted(TRAINED, key=text_hash)
    signs = np.where(["card" in clause for clause in clauses], -1, 1)
    signs = signs if is_told_by_words else draw.choice([-1, 1], len(clauses))
    sums = draw.normal(size=(len(clauses), encoder.size)).astype(np.float32)
    predictor = Predictor.fitted(encoder, EncodedSample(clauses, sums, 0.9 * signs, signs), 0.3)
    _, sentiments, _, is_sure = predictor.predict(encoder, UNSEEN)
    assert is_sure.mean() > 0.9 if is_told_by_words else not is_sure.any()
    assert ((sentiments < 0) == ["card" in text for text in UNSEEN])[is_sure].all()


def test_the_encoders_work_grows_far_more_slowly_than_the_corpus():
    def encoded_clauses(documents, is_demanding=False):
        plan = PredictionPlan.of(ClauseCounts(documents, documents, 60 * documents), is_demanding)
        return plan.clauses + plan.doubted_share * documents if plan else documents

    assert encoded_clauses(20_000) == 20_000
    assert encoded_clauses(100_000, is_demanding=True) == 100_000
    assert encoded_clauses(100_000) < 30_000
    assert encoded_clauses(1_000_000) < 100_000


def test_articles_are_read_by_their_openings_and_their_tokens_still_by_their_contexts(embedded):
    draw, api = random.Random(0), embedded.api

    def article(subject, sentences=30):
        own = [text for of, text in TEXTS if of == subject]
        return " ".join(f"{text.capitalize()}." for text in draw.sample(own, sentences))

    subjects = [*SUBJECTS] * 15
    path = f"/v1/models/{api.train(api.upload([*map(article, subjects)]), topics=4, unit='document')}"
    shown = api.json(path)
    assert (shown["encoder"]["name"], shown["options"]["context"]["meaning"]) == (ENGLISH, 0.15)
    assert "opening" in shown["encoder"]["reason"]
    found = [each["topic"] for each in api.json(f"{path}/documents", limit=100)["items"]]
    assert len(set(zip(subjects, found, strict=True))) == len(set(found)) == 4

    # The second text has far more word pieces than a request may give an encoder.
    texts = [f"{article('theft')} {article('food')}", article("login") * 1000]
    [turning] = api.json(f"{path}/tag", {"documents": texts[:1], "top": 1})["results"]
    tags = [token["topics"][0]["topic"] for token in turning["tokens"] if token["topics"]]
    assert (tags[0], tags[-1]) == (found[0], found[3])
    assert api.json(f"{path}/theta", {"documents": texts[1:]})["results"][0]["topic"] == found[2]


def test_an_opening_is_the_same_however_the_text_goes_on(encoder, model):
    reader, start = replace(model.clause_reader, by_opening=True), " ".join(TRAINED[:30])
    first, second, blank = reader.cut([start, f"{start} {FOREIGN[0]}", " ... "]).texts
    assert (first, blank) == (second, "")
    assert start.startswith(first)
    assert encoder.count_pieces([first]) == 126
