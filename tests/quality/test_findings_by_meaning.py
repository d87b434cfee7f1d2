"""Topics that are only a language or a bin, and labels, on model-written texts."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from engine.em.tagger import Tagger
from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, open_source
from engine.model.examples import Examples, TopicExample
from engine.quality.evaluation_context import EvaluationContext
from engine.quality.report import report_of
from engine.tagging.topic_words import words_in_mentions
from engine.training.host import Host
from engine.training.options import TrainingOptions
from engine.training.run import prepare

QUESTIONS = [
    f"{opening} {subject} {ending}"
    for subject, opening, ending in product(
        ["a new bank card", "the fee for a bank transfer", "the PIN of my bank account", "a bank loan"],
        ["I have a question about", "Please tell me about", "Who can help me with", "I am asking about"],
        ["today", "at my bank", "in the banking app", "this month", "again", "for my savings"],
    )
]
UNRELATED_SENTENCES = """
Glaciers carve valleys; The violin needs rosin; Bees pollinate clover; Jupiter has many moons;
Knead the dough twice; The striker scored a goal; Granite is an igneous rock; Sonnets have fourteen lines;
Vaccines train immunity; The tractor ploughed a field; Owls hunt mice; Chess openings take study;
Wool shrinks in hot water; The senate passed a law; Tides follow the moon; Paint the fence green"""
SPANISH = [
    f"{opening} {middle} {ending}"
    for opening, middle, ending in product(
        ["pero yo", "porque ella", "cuando nosotros"],
        ["quiero una tarjeta para ellos", "tengo muy poco dinero desde entonces"],
        ["aunque nunca", "también ahora"],
    )
]


@pytest.fixture(scope="module")
def encoder():
    return Encoder(open_source(ENGLISH))


def trained(texts, found, **options):
    asked = TrainingOptions.model_validate({"topics": 5, "sentiment": False, "encoder": ENGLISH, **options})
    training = prepare(texts, asked, {}, host=Host(find_encoder=lambda _: found))
    model = training.model(list(training.passes())[-1])
    return model, model.encode(texts)


def flagged(model, corpus):
    """The kind of each finding by its topic, the topic of the last text, and the verdict."""
    report = report_of(EvaluationContext(model, Tagger(model.em), corpus), {})
    kinds = {topic["index"]: topic["findings"][0]["kind"] for topic in report["topics"] if topic["findings"]}
    return kinds, Tagger(model.em).theta(corpus)[-1].argmax(), report["verdict"]


def test_a_bin_of_unrelated_texts_is_flagged_unless_a_user_has_asked_for_it(encoder):
    model, corpus = trained(QUESTIONS + UNRELATED_SENTENCES.split(";"), encoder, vocabulary={"min_df": 1})
    kinds, last, _ = flagged(model, corpus)
    assert kinds == {last: "incoherent"}
    kinds, _, _ = flagged(
        replace(model, examples=Examples((TopicExample(int(last), "name", "Other"),))), corpus
    )
    assert "incoherent" not in kinds.values()


@pytest.mark.parametrize(
    "options",
    [
        {"vocabulary": {"language": "en"}},
        {"vocabulary": {"language": ["en", "es"]}, "encoder": "none", "topics": 2},
    ],
    ids=["unnoticed", "known"],
)
def test_a_topic_that_is_only_a_language_is_flagged_and_spoils_the_verdict(encoder, options):
    model, corpus = trained(QUESTIONS + 2 * SPANISH, encoder, **options)
    kinds, last, verdict = flagged(model, corpus)
    assert [topic for topic, kind in kinds.items() if kind == "language"] == [last]
    assert verdict["level"] != "good"


def test_a_label_has_no_word_that_the_texts_of_its_topic_lack(encoder):
    model, corpus = trained(QUESTIONS, encoder, topics=4)
    loans, stray = Tagger(model.em).theta(corpus)[-1].argmax(), model.vocabulary.index("PIN")
    phi = model.em.phi.copy()
    phi[stray, loans] = 10
    swayed = replace(model, encoder=None, em=replace(model.em, phi=phi / phi.sum(0)))
    said = words_in_mentions(model, corpus)
    assert "PIN" in swayed.labels_of([[loans]])[0]
    assert "PIN" not in swayed.labels_of([[loans]], said=said)[0]
    assert np.count_nonzero(said[stray]) == 1
