"""The engine's edits and retraining by words alone: examples hold, and what a user made stays."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus.arrays import Corpus
from engine.editing.accuracy import accuracy_of
from engine.editing.category_lists import labels_in, with_column
from engine.editing.doubts import worth_checking
from engine.editing.edits import GivenCategory
from engine.editing.lineage import AnnotatedModel
from engine.em.pins import fingerprints
from engine.em.tagger import Tagger
from engine.errors import InputError
from engine.model.examples import Examples, TopicExample, without_documents
from engine.model.topic_model import TopicModel
from tests.editing.conftest import FIRST, documents, edited, texts_of, topics_of, train
from tests.harness.service import SAMPLE

DOCUMENTS = documents(*FIRST)


@pytest.fixture(scope="module")
def first():
    return train(texts_of(DOCUMENTS), topics=4)


@pytest.fixture(scope="module")
def index(first):
    return {subject: topics_of(first, DOCUMENTS)[f"{subject}-0"] for subject in FIRST}


@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(
        st.sampled_from([each["id"] for each in DOCUMENTS]), st.integers(0, 3), min_size=1, max_size=6
    )
)
def test_any_answers_hold_and_move_only_a_few_texts_of_their_own_subjects(first, answers):
    edits = [{"op": "assign", "topic": topic, "document_ids": [id]} for id, topic in answers.items()]
    before, after = (topics_of(each, DOCUMENTS) for each in (first, edited(first, DOCUMENTS, *edits)))
    assert {id: after[id] for id in answers} == answers
    for subject in FIRST:
        moved = sum(before[id] != after[id] for id in before if id.startswith(subject))
        assert moved <= 10 * sum(id.startswith(subject) for id in answers)


def test_answers_teach_a_category_a_whole_subject_as_if_they_had_been_its_examples():
    by_id = {each["id"]: each["text"] for each in DOCUMENTS}
    given = [(0, "pets-0"), (1, "money-0"), (2, "food-0"), (2, "space-0")]
    examples = [TopicExample(topic, "text", by_id[id]) for topic, id in given]
    parent = train(texts_of(DOCUMENTS), examples=examples, topics=3, others=False)
    assert topics_of(parent, DOCUMENTS)["space-9"] == 2
    child = edited(parent, DOCUMENTS, {"op": "assign", "topic": 1, "document_ids": ["space-0"]})
    found = {(id.split("-")[0], topic) for id, topic in topics_of(child, documents(*FIRST, seed=7)).items()}
    assert found == {("pets", 0), ("money", 1), ("space", 1), ("food", 2)}


def test_a_document_with_no_known_word_spoils_no_other_answer(first, index):
    every = [*DOCUMENTS, {"id": "blank", "text": "zzz"}]
    edit = {"op": "assign", "topic": index["food"], "document_ids": ["blank", "pets-0"]}
    assert [each.document_id for each in edited(first, every, edit).model.examples.items] == ["pets-0"]
    with pytest.raises(InputError, match="'blank'"):
        edited(first, every, edit | {"document_ids": ["blank"]})


def test_an_answer_follows_its_topic_through_a_merge_and_a_retraining_until_it_is_changed(first, index):
    assigned = {"op": "assign", "topic": index["money"], "document_ids": ["pets-3"]}
    child = edited(first, DOCUMENTS, assigned, {"op": "merge", "topics": [index["food"], index["money"]]})
    later = train(texts_of(documents(*FIRST, "music", seed=5)), child)
    assert topics_of(later, DOCUMENTS)["pets-3"] == index["food"]
    again = edited(later, DOCUMENTS, assigned | {"topic": index["space"]})
    assert topics_of(again, DOCUMENTS)["pets-3"] == index["space"]
    assert [each.topic for each in again.model.examples.items] == [index["space"]]


def test_a_merged_topic_lasts_when_its_parts_change_in_size_and_an_untouched_one_is_retired(first, index):
    merged = edited(first, DOCUMENTS, {"op": "merge", "topics": [index["pets"], index["money"]]})
    month = documents("pets", "space", count=60, seed=3) + documents("money", count=4, seed=3)
    child = train(texts_of(month), merged)
    assert {topic for id, topic in topics_of(child, month).items() if "space" not in id} == {index["pets"]}
    assert set(child.model.retired) == {index["money"], index["food"]}


@pytest.mark.parametrize(
    ("names", "expected"),
    [({"pets": "Pets", "money": "Pets"}, "Pets"), ({"food": "Food"}, "Food + "), ({}, None)],
)
def test_a_merge_takes_a_name_only_if_half_of_it_has_that_name(first, index, names, expected):
    parent = replace(first, names={index[subject]: name for subject, name in names.items()})
    child = edited(
        parent, DOCUMENTS, {"op": "merge", "topics": [index[s] for s in ("pets", "money", "food")]}
    )
    name = child.names.get(index["pets"])
    assert name.startswith(expected) if expected == "Food + " else name == expected


def test_a_named_topic_keeps_its_last_few_texts_and_is_not_trained_on_them(first, index):
    named, pets = replace(first, names={index["pets"]: "Pets"}), index["pets"]
    stray = {"id": "stray", "text": "cat dog puppy kitten fur paw leash kennel " * 2 + "guitar piano"}
    month = [*documents("money", "space", "food", "music", seed=3), stray]
    child = train(texts_of(month), named, vocabulary={"min_df": 1})
    assert [id for id, topic in topics_of(child, month).items() if topic == pets] == ["stray"]
    assert "guitar" not in child.model.main_words(pets)


def test_a_split_parts_the_subjects_that_its_words_name(first, index):
    merged = edited(
        first, DOCUMENTS, {"op": "merge", "topics": [index[s] for s in ("pets", "money", "food")]}
    )
    for parts in ([["cat", "loan"], ["bread"]], [["cat"], ["loan", "bread"]]):
        split = edited(merged, DOCUMENTS, {"op": "split", "topic": index["pets"], "parts": parts})
        found = topics_of(split, DOCUMENTS)
        assert found["pets-0"] != found["food-0"]
        assert (found["pets-0"] == found["money-0"]) == ("loan" in parts[0])


def test_two_seed_lists_on_one_topic_get_a_topic_each_and_keep_it(first, index):
    model = edited(first, DOCUMENTS, {"op": "merge", "topics": [index["pets"], index["money"]]})
    seeds = [{"name": "seed_words", "words": [["cat", "dog"], ["loan", "cash"]]}]
    rounds = []
    for _ in range(2):
        model = train(texts_of(DOCUMENTS), model, regularizers=seeds)
        rounds.append({subject: topics_of(model, DOCUMENTS)[f"{subject}-0"] for subject in FIRST})
    assert rounds[0] == rounds[1]
    assert len(set(rounds[0].values())) == 4


def test_the_documents_to_check_are_the_doubtful_ones_and_no_example(first, index):
    torn = [{"id": "a", "text": "cat loan dog cash"}, {"id": "b", "text": "moon soup comet oven"}]
    every = DOCUMENTS + torn
    child = edited(first, every, {"op": "assign", "topic": index["pets"], "document_ids": ["a"]})

    def listed(model):
        corpus = model.encode(texts_of(every))
        return [
            every[k]["id"]
            for k in worth_checking(model, corpus, Tagger(model.em).theta(corpus), 200).documents
        ]

    assert set(listed(first.model)[:2]) == {"a", "b"}
    assert listed(child.model)[0] == "b"
    assert "a" not in listed(child.model)


def test_categories_that_cover_the_corpus_ask_less_fit_of_a_text():
    rows = [*csv.DictReader(SAMPLE.read_text().splitlines())]
    names = sorted({row["section"] for row in rows})
    examples = [TopicExample(names.index(row["section"]), "text", row["text"]) for row in rows[:40]]
    covering, partial = (
        train(texts_of(rows), examples=examples, topics=len(names), others=others) for others in (False, True)
    )
    assert covering.model.fit_scale.threshold < partial.model.fit_scale.threshold - 0.1


def test_an_erased_document_leaves_the_examples(first, index):
    child = edited(
        first, DOCUMENTS, {"op": "assign", "topic": index["food"], "document_ids": ["pets-1", "pets-2"]}
    )
    arrays = child.model.to_arrays()
    assert without_documents(arrays, lambda corpus, _: corpus == "another") is arrays
    rest = without_documents(arrays, lambda *place: place == ("corpus", "pets-1"))
    assert DOCUMENTS[1]["text"].encode() not in rest["examples"].tobytes()
    assert topics_of(AnnotatedModel(TopicModel.from_arrays(rest, None)), DOCUMENTS)["pets-2"] == index["food"]


def test_a_fingerprint_ignores_order_and_later_words_and_nothing_else():
    same, turned, longer, other, twice = fingerprints(
        Corpus.of([[0, 1], [1, 0], [0, 9, 1], [0, 2], [0, 1, 1]]), 5
    )
    assert same == turned == longer
    assert len({same, other, twice}) == 3


def test_accuracy_weighs_categories_by_their_size_and_takes_any_of_a_texts_labels():
    guesses = {"a": (0, 0), "b": (0, 0), "c": (1, 0), "d": (1, 0)}
    items = [TopicExample(topic, "text", text, guess=guess) for text, (topic, guess) in guesses.items()]
    found = accuracy_of(Examples(tuple(items)), np.array([89, 9]))
    assert found.low < found.value < found.high
    assert found.value == pytest.approx(0.9)
    assert [each.model_dump() for each in found.confusions] == [{"topic": 1, "taken_for": 0, "examples": 2}]
    both = Examples((*items, TopicExample(0, "text", "c", guess=0)))
    assert [each.value for each in accuracy_of(both, np.array([89, 9])).topics] == [1, 0.5]


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("Staff, manner; Food |Food", ["Staff, manner", "Food"]),
        (["A", None, " B "], ["A", "B"]),
        ("['A', 'B, c']", ["A", "B, c"]),
        ("[urgent] call", ["[urgent] call"]),
        (3.0, ["3"]),
        (" ", []),
    ],
)
def test_a_cell_may_hold_several_labels(cell, labels):
    assert labels_in(cell) == labels


def test_a_column_adds_to_the_listed_categories_and_must_hold_some():
    cells = [("1", "c10"), ("2", "c9; food"), ("3", "")]
    found = with_column([GivenCategory(label="Food")], "kind", cells, 10)
    assert [(each.label, each.document_ids) for each in found] == [
        ("Food", ["2"]),
        ("c9", ["2"]),
        ("c10", ["1"]),
    ]
    with pytest.raises(InputError, match="holds no categories"):
        with_column([], "id", [(str(n), f"n{n}") for n in range(60)], 10)
