"""Merging, splitting, removing and adding topics, and the tree."""

import csv
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.editing.conftest import FIRST, SUBJECTS, Editable


@pytest.mark.both_databases
def test_a_merge_makes_a_child_and_leaves_the_parent(named, merged, at):
    assert merged.places() == at | {"money": at["pets"]}
    kept, gone = merged.topics[at["pets"]], merged.topics[at["money"]]
    assert (kept["label"], kept["share"], kept["documents"]) == (
        "pets + money",
        pytest.approx(0.5, abs=0.01),
        60,
    )
    assert (gone["retired"], gone["share"], gone["words"]) == (True, 0, [])
    assert at["money"] not in [point["index"] for point in merged.json("map")["items"]]
    view = merged.view
    assert (view["parent_id"], view["origin"], view["name"]) == (named.id, "edited", "First")
    assert f"{at['money']} (money)" in view["changes"][0]["text"]
    assert view["verdict"] == merged.json("quality")["verdict"]
    assert named.places() == at


def test_a_split_leaves_the_name_with_the_part_that_it_describes(merged, at):
    for name, kept, moved in [("cats and dogs", "pets", "money"), ("a loan", "money", "pets")]:
        parent = Editable(merged.api, merged.copy().id)
        parent.change(at["pets"], label=name)
        child = parent.edited({"op": "split", "topic": at["pets"]}, corpus_id=merged.view["corpus_id"])
        assert child.places() == at | {kept: at["pets"], moved: 4}
        assert child.changes() == [("split", [at["pets"], 4])]
        assert child.topics[4]["words"][0]["word"] in SUBJECTS[moved]


def test_the_text_of_a_removed_topic_fits_none(named, at):
    child = named.edited({"op": "remove", "topic": at["food"]})
    assert child.places() == at | {"food": None}
    assert child.json("topics")["no_topic"] == 30


@pytest.mark.parametrize(
    "source",
    [
        {"words": ["loans", "mortgage"]},
        {"description": "Loans and the interest on debt"},
        {"document_ids": ["money-1", "money-2"]},
        {"texts": ["a cash loan", "tax credit fund"]},
    ],
)
def test_an_added_topic_shows_its_subject(merged, at, source):
    child = merged.edited({"op": "add", "label": "Finance", **source})
    assert child.places() == at | {"money": 4}
    assert child.topics[4]["label"] == "Finance"
    assert {each["word"] for each in child.topics[4]["words"][:5]} < set(SUBJECTS["money"].split())


def test_adding_what_the_corpus_lacks_or_a_topic_has_says_so(api, named, at):
    job = api.wait(named.json("edits", {"edits": [{"op": "add", "words": ["airbus", "boeing"]}]})["job_id"])
    assert job["error"]["status"] == 422
    assert "lacks the subject 'airbus, boeing'" in job["error"]["detail"]
    child = named.edited({"op": "add", "words": ["moon", "orbit", "comet"]})
    assert (child.changes(), child.places()) == ([("kept", [at["space"]])], at)


def test_an_edit_that_cannot_be_is_refused_at_once(api, merged, at, refused):
    for edits, cause in [
        ([{"op": "remove", "topic": 4}], "0 to 3"),
        ([{"op": "split", "topic": at["money"]}], "retired"),
        ([{"op": "merge", "topics": [at["food"]] * 2}], "twice"),
        ([{"op": "remove", "topic": at[subject]} for subject in ("pets", "space", "food")], "every topic"),
        ([{"op": "add", "words": ["cat"], "description": "cats"}], "exactly one"),
        ([{"op": "add", "document_ids": ["pets-99"]}], "pets-99"),
    ]:
        refused(api.post(merged / "edits", json={"edits": edits}), 422, cause)


def test_an_imported_model_keeps_its_retired_topics_and_needs_a_corpus_to_split(api, merged, at, refused):
    copy = Editable(api, merged.copy().id)
    assert [each["retired"] for each in copy.topics] == [each["retired"] for each in merged.topics]
    refused(
        api.post(copy / "edits", json={"edits": [{"op": "split", "topic": at["pets"]}]}), 422, "corpus_id"
    )
    child = copy.edited({"op": "merge", "topics": [at["food"], at["space"]]})
    assert child.topic_of("moon orbit") == at["food"]


def test_the_tree_is_cut_at_any_count_by_its_own_edits(trained):
    model = trained(topics=8)
    tree = model.json("hierarchy", themes=4)
    subjects = [
        {
            next(s for s in FIRST if model.topics[t]["words"][0]["word"] in SUBJECTS[s].split())
            for t in theme["topics"]
        }
        for theme in tree["themes"]
    ]
    assert sorted(map(sorted, subjects)) == sorted([subject] for subject in FIRST)
    assert all(
        theme["label"].replace(",", "").split()[0] in SUBJECTS[s]
        for theme, [s] in zip(tree["themes"], subjects, strict=True)
    )
    root = tree["nodes"][-1]
    assert (root["id"], root["share"], root["height"]) == (tree["root"], pytest.approx(1), 1)
    assert [len(model.json("hierarchy", themes=count)["themes"]) for count in (1, 5, 99)] == [1, 5, 8]
    assert sum(not topic["retired"] for topic in model.edited(*tree["edits"]).topics) == 4


@settings(
    max_examples=8, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(random=st.randoms(use_true_random=True))
def test_any_sequence_of_edits_leaves_everything_consistent(named, agree, random):
    model = named
    for _ in range(3):
        before, live = model.topics, [each["index"] for each in model.topics if each["documents"] >= 10]
        chosen = random.sample(live, min(2, len(live)))
        edits = [{"op": "split", "topic": chosen[0]}]
        if len(chosen) == 2:
            edits += [{"op": "merge", "topics": chosen}, {"op": "remove", "topic": chosen[0]}]
        edits.append({"op": "add", "words": random.sample(SUBJECTS[random.choice(FIRST)].split(), 2)})
        parent, model = model, model.edited(edit := random.choice(edits))
        topics, stored = model.topics, model.json("documents", limit=1000)
        retired = [each["index"] for each in topics if each["retired"]]

        assert [each["index"] for each in topics] == list(range(model.view["options"]["topics"]))
        assert {each["index"] for each in before if each["retired"]} <= set(retired)
        assert sum(each["share"] for each in topics) == pytest.approx(1, abs=1e-4)
        theta = np.array([each["theta"] for each in stored["items"]])
        assert np.allclose(theta.sum(1), 1, atol=1e-3)
        assert not theta[:, retired].any()
        assert np.allclose(model.api.phi(model.id).sum(0), 1, atol=1e-4)
        assert model.json("theta", {"documents": []})["labels"] == [each["label"] for each in topics]
        rows = list(
            csv.reader(io.StringIO(model.download("exports/theta", format="csv").decode("utf-8-sig")))
        )
        columns = [at for at, name in enumerate(rows[0]) if name.startswith("topic_")]
        assert np.allclose(np.array(rows[1:])[:, columns].astype(float), theta, atol=1e-4)
        document = model.json(f"documents/{random.choice(FIRST)}-7")
        agree(document, *model.tag(document["text"]))

        if edit["op"] != "add":
            untouched = set(live) - set(model.changes()[0][1])
            assert all(topics[index]["label"] == before[index]["label"] for index in untouched)
            pairs = zip(parent.json("documents", limit=1000)["items"], stored["items"], strict=True)
            kept = [new["topic"] == old["topic"] for old, new in pairs if old["topic"] in untouched]
            assert kept or set(live) == set(chosen), "Only an edit of every topic leaves nothing to compare"
            assert sum(kept) >= 0.95 * len(kept)


def test_an_edited_model_is_measured_on_held_out_text(api, merged, at):
    accepted = merged.json("evaluations", {"measures": [{"name": "perplexity", "holdout": 0.2}]})
    [result] = api.json(f"/v1/evaluations/{api.finish(accepted)}")["results"]
    assert [each["perplexity"] is None for each in result["topics"]] == [t == at["money"] for t in range(4)]
