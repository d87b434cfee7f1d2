"""A corpus's phrases, and the labels that are made of them."""

import random

import numpy as np
import pytest

from engine.model.labels import choose_labels
from engine.text import Vocabulary, VocabularyOptions
from tests.text.listed import encode_list

SUBJECTS = {
    "cards": (
        ["credit card", "credit card", "credit cards", "top up,"],
        "fee loan cash debt fund rate coin bill",
    ),
    "travel": (
        ["baggage claim", "baggage claim", "New York", "Bank of America"],
        "gate seat crew wing pilot taxi",
    ),
    "study": (["machine learning", "machine learning"], "model data loss layer graph proof lemma code"),
}


def written(subject, chance):
    phrases, words = SUBJECTS[subject]
    parts = [*chance.sample(words.split(), 5), *chance.sample(phrases, 2), "the", "we"]
    return " ".join(chance.sample(parts, len(parts)))


@pytest.fixture(scope="module")
def texts():
    """40 of each subject in turn."""
    chance = random.Random(0)
    return [written(subject, chance) for subject in SUBJECTS for _ in range(40)]


@pytest.fixture(scope="module")
def vocabulary(texts):
    return Vocabulary.from_json(encode_list(texts, VocabularyOptions()).vocabulary.to_json())


@pytest.fixture(scope="module")
def counts(texts, vocabulary):
    """Words × subjects."""
    parts = (vocabulary.encode(texts[first : first + 40]).words for first in range(0, len(texts), 40))
    return np.stack([np.bincount(words, minlength=len(vocabulary)) for words in parts], axis=1)


def test_the_commonest_phrases_are_those_that_were_planted(vocabulary):
    planted = {"credit card", "top up", "baggage claim", "New York", "Bank of America", "machine learning"}
    assert {phrase.text for phrase in vocabulary.phrases[:6]} == planted
    assert all(phrase.share < 0.3 for phrase in vocabulary.phrases[6:])


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_words_and_copies_make_no_phrases(seed):
    chance, subjects = random.Random(seed), ["cat dog pet fur paw bank", "loan cash debt rate fund bank"]
    shuffled = [
        " ".join(chance.sample(words.split(), 6)) for words in subjects for _ in range(20 * 4**seed // 4 + 15)
    ]
    for texts in shuffled, subjects * 50:
        assert encode_list(texts, VocabularyOptions()).vocabulary.phrases == []


def test_a_phrase_is_found_in_any_form_but_not_over_punctuation(vocabulary):
    tokens = vocabulary.tokenize(["my Credit-Cards, bank of america", "credit. card credit", "card"])
    assert tokens.phrases == [None, *["credit card"] * 2, *["Bank of America"] * 3, *[None] * 4]
    assert vocabulary.indexes("credit cards") == [vocabulary.index("credit"), vocabulary.index("card")]
    assert vocabulary.indexes("credit unicorn") == []


def test_a_continued_vocabulary_keeps_its_phrases(vocabulary):
    assert (
        encode_list(["a fee"], VocabularyOptions(), base=vocabulary).vocabulary.phrases == vocabulary.phrases
    )


def firsts(labels):
    return [label.split(", ")[0] for label in labels]


def test_labels_are_the_groups_own_phrases(vocabulary, counts):
    assert firsts(choose_labels(vocabulary, counts)) == ["credit card", "baggage claim", "machine learning"]
    together, alone = choose_labels(vocabulary, counts, [[0, 2], [1]])
    assert set(together.split(", ")) == {"credit card", "machine learning"}
    assert firsts([alone]) == ["baggage claim"]


def test_equal_topics_get_different_labels_and_dead_ones_a_number(vocabulary, counts):
    equal = counts[:, [2, 2, 2, 0, 1, 1]] * [1, 1, 1, 1, 1, 0]
    labels = choose_labels(vocabulary, equal, taken=["Machine Learning"])
    assert len({frozenset(label.split(", ")) for label in [*labels, "machine learning"]}) == 7
    assert labels[-1] == "topic 5"


def test_a_similarity_reranks_the_candidates(vocabulary, counts):
    def similarity(phrases):
        return np.array([[0, phrase == "New York", 0] for phrase in phrases], float)

    assert firsts(choose_labels(vocabulary, counts, [[1]], similarity=similarity)) == ["New York"]


def test_topics_labels_and_tags_show_phrases(embedded, texts):
    api = embedded.api
    path = f"/v1/models/{api.train(api.upload(texts), topics=3, encoder='none')}"
    topics = api.json(f"{path}/topics")["items"]
    expected = ["baggage claim", "credit card", "machine learning"]
    assert sorted(firsts(topic["label"] for topic in topics)) == expected
    assert sorted(topic["phrases"][0]["phrase"] for topic in topics) == expected
    request = {"documents": [{"text": "a fee on credit cards"}]}
    [result] = api.json(f"{path}/tag", request)["results"]
    assert [(token["start"], token["word"], token.get("phrase")) for token in result["tokens"][1:]] == [
        *[(2, "fee", None), (6, None, None), (9, "credit", "credit card"), (16, "card", "credit card")]
    ]
    [result] = api.json(f"{path}/tag", request | {"layout": "columns"})["results"]
    assert result["columns"]["phrase"] == [None, "credit card", "credit card"]
    assert "Ask for its words: credit, card" in api.get(f"{path}/words/credit card").json()["detail"]
