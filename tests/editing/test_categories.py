"""Categories, answers, previews and undoing, through HTTP."""

import io
import json

import numpy as np
import pytest

from tests.editing.conftest import FIRST, Editable, documents


def with_kinds(rows, kinds):
    """The first four documents of these subjects have a label."""
    for row in rows:
        subject, number = row["id"].split("-")
        row["meta"] = {"kind": kinds.get(subject) if int(number) < 4 else None}
    return rows


@pytest.fixture(scope="module")
def labelled(api):
    rows = with_kinds(documents(*FIRST), {"pets": "Animals", "money": "Bank"})
    return Editable(api, api.train(api.upload(rows), encoder="none", label_field="kind"))


@pytest.mark.both_databases
def test_a_partly_filled_column_gives_categories_and_the_rest_further_topics(labelled):
    places = labelled.places()
    assert (places["pets"], places["money"]) == (0, 1)
    assert min(places["space"], places["food"]) >= 2
    assert [(each["label"], each["named"]) for each in labelled.topics[:2]] == [
        ("Animals", True),
        ("Bank", True),
    ]
    accuracy = labelled.json("quality")["accuracy"]
    assert (accuracy["value"], accuracy["examples"], accuracy["confusions"]) == (1, 8, [])
    assert 0.5 < accuracy["low"] < 0.9
    examples = labelled.json("examples", topic=1)["items"]
    assert [each["document_id"] for each in examples] == [None, *(f"money-{n}" for n in range(4))]


def test_a_list_of_categories_is_the_models_topics_in_its_order(api, first_corpus):
    categories = [
        {"label": "Rockets and planets"},
        {"label": "B", "description": "Cheese and bread"},
        {"label": "Weather"},
        {"label": "C", "texts": ["a cat and a dog"], "document_ids": ["money-0", "money-1"]},
    ]
    model = Editable(api, api.train(first_corpus, encoder="none", categories=categories, others=False))
    assert model.places() == {"space": 0, "food": 1, "pets": 3, "money": 3}
    assert [each["documents"] for each in model.topics] == [30, 30, 0, 60]
    assert model.tag("moon loan")[0]["known_tokens"] == 2
    assert len(model.retrained(*FIRST, "music").topics) == 4


def test_next_months_column_teaches_the_same_categories_and_adds_a_new_one(api, labelled):
    rows = with_kinds(documents("money", "music", "space", seed=4), {"money": "bank", "music": "Arts"})
    child = Editable(api, api.train(api.upload(rows), replaces=labelled.id, label_field="kind"))
    places, topics = child.places(), child.topics
    assert (places["money"], places["music"]) == (1, len(labelled.topics))
    assert [topics[t]["label"] for t in (0, 1, places["music"])] == ["Animals", "Bank", "Arts"]
    assert (topics[0]["retired"], topics[0]["documents"]) == (False, 0)
    assert child.view["figures"]["example_texts"] == 16


def test_a_models_file_says_that_it_holds_texts_and_can_go_without(api, labelled):
    text = labelled.json("documents/pets-0")["text"]
    for holds in (True, False):
        file = labelled.download("exports/model", example_texts=holds)
        manifest = json.loads(np.load(io.BytesIO(file))["manifest"].tobytes())
        assert (manifest["holds_example_texts"], text.encode() in file, b"pets-0" in file) == (holds,) * 3
        copy = Editable(api, api.post("/v1/models/import", content=file).raise_for_status().json()["id"])
        assert (copy.view["figures"]["example_texts"], copy.topic_of(text)) == (8 * holds, 0)


@pytest.mark.both_databases
def test_an_answer_is_previewed_and_then_holds_wherever_its_text_is_met(api, named, at, agree):
    [asked] = named.json("doubts", limit=1)["items"]
    assert asked["candidates"][0] == asked["topic"]
    other = (asked["topic"] + 1) % 4
    edit, models = (
        {"op": "assign", "topic": other, "document_ids": [asked["id"]]},
        api.json("/v1/models", parent_id=named.id),
    )
    preview = named.json("edits/preview", {"edits": [edit]})
    moved = {"id": asked["id"], "text": asked["text"], "left": [asked["topic"]], "joined": [other]}
    assert (preview["documents"], preview["examples"]) == (1, [moved])
    assert api.json("/v1/models", parent_id=named.id) == models

    child = named.edited(edit)
    assert child.view["changes"] == preview["changes"]
    assert child.view["changes"][0]["text"].endswith("1 document moved.")
    stored = child.json(f"documents/{asked['id']}")
    assert stored["topic"] == np.argmax(stored["theta"]) == stored["mentions"][0]["topic"] == other
    agree(stored, *child.tag(asked["text"]))
    assert child.places() == at


def test_undo_keeps_the_names_and_marks_given_since(api, named, at, refused):
    parent = Editable(api, named.copy().id)
    child = parent.edited({"op": "merge", "topics": [at["pets"], at["money"]], "label": "Both"})
    child.change(at["space"], label="Astronomy", mark="good")
    assert api.post(child / "undo").json()["id"] == parent.id
    space, pets = parent.topics[at["space"]], parent.topics[at["pets"]]
    assert (space["label"], space["mark"], pets["label"]) == ("Astronomy", "good", "pets")
    refused(api.post(parent / "undo"), 409, "no parent")


def test_categories_and_answers_that_cannot_be_are_refused(api, first_corpus, named, refused):
    one = [{"label": "A"}]
    for options, cause in [
        ({"categories": [*one, {"label": "a"}]}, "one label"),
        ({"categories": one, "preset": "thesis"}, "thesis"),
        ({"others": False}, "`others` is for"),
    ]:
        refused(api.post("/v1/models", json={"corpus_id": first_corpus, **options}), 422, cause)
    for options, cause in [
        ({"label_field": "kind"}, "column 'kind'"),
        ({"categories": [{"label": "A", "document_ids": ["x"]}]}, "no document 'x'"),
        ({"categories": [*one, {"label": "B"}], "topics": 1}, "2 categories"),
    ]:
        job = api.wait(
            api.json("/v1/models", {"corpus_id": first_corpus, "encoder": "none", **options})["job_id"]
        )
        assert (job["error"]["status"], cause in job["error"]["detail"]) == (422, True)
    mention = {"document_id": "pets-0", "start": 0, "end": 3}
    for edit, cause in [
        ({"topic": 9, "document_ids": ["pets-0"]}, "no topic 9 to assign to"),
        ({"topic": 0}, "`document_ids` or `mentions`"),
        ({"topic": 0, "mentions": [mention]}, "one topic"),
    ]:
        refused(api.post(named / "edits/preview", json={"edits": [{"op": "assign", **edit}]}), 422, cause)
