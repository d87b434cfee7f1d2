"""The survey gives its six subjects, whatever stands round its answers or among them."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import entr

from engine.clustering.copies import counted_once
from engine.corpus.arrays import Corpus, Vectors
from engine.corpus.parts import TextParts
from engine.em.guidance import Guidance
from engine.encoder.sources import ENGLISH
from engine.errors import InputError
from engine.means import unit
from engine.text import TextSizes, VocabularyOptions, encode
from engine.training.encoder_choice import choose_encoder
from engine.training.first_clusters import SampleClusters
from engine.training.options import TrainingOptions


def nmi(first, second):
    entropies = [
        entr(np.array([*Counter(each).values()]) / len(first)).sum()
        for each in (first, second, [*zip(first, second, strict=True)])
    ]
    return 2 - 2 * entropies[2] / (entropies[0] + entropies[1])


@pytest.fixture(scope="module")
def trained(embedded, case):
    """Gives the path of a case's model, its topics, and the topic of each text."""

    @cache
    def train(name, rows=None, **options):
        texts, api = case(name)["text"], embedded.api
        texts = [texts[row] for row in rows] if rows else texts
        corpus = api.upload([{"id": str(row), "text": text} for row, text in enumerate(texts)])
        model = f"/v1/models/{api.train(corpus, sentiment=False, **options)}"
        results = api.json(f"{model}/theta", {"documents": texts})["results"]
        return model, api.json(f"{model}/topics"), [result["topic"] for result in results]

    return train


@pytest.mark.parametrize("name", ["survey", "signatures", "disclaimer", "quoted_replies", "form_template"])
def test_each_wrapper_gives_the_six_subjects(trained, case, name):
    _, topics, found = trained(name)
    assert len(topics["items"]) == 6
    assert nmi(case(name)["subject"], found) >= 0.9


def test_a_model_says_what_it_passed_over(embedded, trained):
    model, *_ = trained("signatures")
    wrapping = embedded.api.json(f"{model}/wrapping")
    assert {"text": "Hi team,", "share": 1} in wrapping["items"]
    assert wrapping["share_of_text"] > 0.6
    assert "of the text is wrapping" in " ".join(embedded.api.json(model)["warnings"])


def test_a_mention_and_so_a_quote_is_the_message_alone(embedded, trained, case):
    (model, *_), text = trained("signatures"), case("signatures")["text"][0]
    [mention] = embedded.api.json(f"{model}/theta", {"documents": [text]})["results"][0]["mentions"]
    assert text[mention["start"] : mention["end"]] == "The warehouse has no heating at all."
    assert "Hi team" not in embedded.api.get(f"{model}/exports/report").text.partition("is wrapping")[0]


def test_keywords_are_words_that_several_answers_share(trained):
    words = {word["word"] for topic in trained("survey")[1]["items"] for word in topic["words"]}
    assert {"heating", "canteen", "salary"} <= words


def test_notices_make_one_more_topic_and_count_in_its_size(trained, case):
    _, topics, found = trained("near_duplicates")
    assert (len(topics["items"]), max(topic["documents"] for topic in topics["items"])) == (7, 200)
    assert nmi(case("near_duplicates")["subject"], found) >= 0.9


def test_notices_make_one_topic_by_words_alone_too(trained, case):
    _, _, found = trained("near_duplicates", encoder="none")
    subjects = case("near_duplicates")["subject"]
    assert len({topic for topic, subject in zip(found, subjects, strict=True) if subject == "AUTO"}) == 1


def test_a_template_counts_once_unless_it_is_the_whole_corpus():
    notices = [[0, 1, 10 + number % 20, 2, 3, 4] for number in range(100)]
    others = [[100 + number, 200 + number, 0] for number in range(40)]
    assert counted_once(Corpus.of(notices + others), np.arange(140)).tolist() == [0] * 16 + [*range(100, 140)]
    assert counted_once(Corpus.of(notices), np.arange(100)).tolist() == [*range(100)]


def test_non_answers_have_no_topic_and_are_counted_everywhere(embedded, trained, case):
    (model, topics, found), api = trained("nonanswers"), embedded.api
    assert [topic is None for topic in found] == [
        each == "NONANSWER" for each in case("nonanswers")["subject"]
    ]
    reasons, quality = {"no_answer": 80, "no_words": 0, "unlike_every_topic": 0}, api.json(f"{model}/quality")
    assert topics["no_topic_reasons"] == quality["documents"]["no_topic_reasons"] == reasons
    assert "(80 with no answer)" in quality["verdict"]["summary"]
    assert "80 give no answer" in api.get(f"{model}/exports/report").text


@pytest.mark.parametrize("name", ["tiny_54", "survey"])
def test_few_answers_give_their_subjects(trained, case, name):
    subjects = case(name)["subject"]
    rows = tuple(
        row for row, each in enumerate(subjects) if name == "tiny_54" or subjects[:row].count(each) < 5
    )
    _, topics, found = trained(name, rows)
    assert len(topics["items"]) == 6
    assert nmi([subjects[row] for row in rows], found) >= 0.8


def test_a_twentieth_in_another_language_asks_for_the_multilingual_encoder_at_any_length(case):
    texts = TextParts.of(case("minority_languages")["text"])
    vocabulary = encode(texts, VocabularyOptions(lemmatize=False)).vocabulary
    assert vocabulary.options.languages == ["en", "de", "es"]
    choice = choose_encoder(
        TextSizes(100, 500_000, False), TrainingOptions(), vocabulary, None, lambda name: name
    )
    assert "multilingual" in choice.encoder


def test_texts_join_their_subject_though_their_words_and_vectors_tell_their_language_better():
    draw, subjects, languages = np.random.default_rng(0), np.arange(120) % 3, np.arange(120) // 3 % 2
    words = [
        ["weather", "kitchen", "holiday", "neighbour"],
        ["Küche", "Nachbarschaft", "Frühstück", "Straßenbahn"],
    ]
    texts = [" ".join(draw.permutation(words[language])[:3]) for language in languages]
    encoded = encode(TextParts.of(texts), VocabularyOptions(language=["en", "de"], lemmatize=False))
    axes, corpus = np.eye(16), encoded.joined()
    vectors = unit(axes[subjects] + 2 * axes[3 + languages] + draw.normal(0, 0.15, (120, 16))).astype("f4")
    corpus = replace(corpus, vectors=Vectors(vectors, corpus.token_documents.astype("i4"), vectors))
    found = SampleClusters(corpus, encoded.vocabulary, 0, 3).centres(3, Guidance())
    assert nmi(subjects[found.documents], found.centres.owners[found.clusters]) > 0.95


def test_a_noun_that_is_spelled_as_a_form_of_a_stop_word_is_a_word():
    texts = TextParts.of(["lo stato è stata la regione"])
    assert encode(texts, VocabularyOptions(language="it")).vocabulary.keys == ["stato", "regione"]


def test_a_mostly_english_corpus_falls_back_on_the_english_encoder():
    def find(name):
        if name != ENGLISH:
            raise InputError("It is not allowed.")
        return name

    options = VocabularyOptions(language=["en", "de"], lemmatize=False)
    vocabulary = encode(TextParts.of(["cat"]), options).vocabulary
    choice = choose_encoder(TextSizes(100, 5000, False), TrainingOptions(), vocabulary, None, find)
    assert choice.encoder == ENGLISH
    assert "other languages may not join their subjects. It is not allowed." in choice.warning
