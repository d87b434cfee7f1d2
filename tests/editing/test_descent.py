"""Along a line of descent, an index and its name keep their subject; and what is new is found."""

import pytest

from tests.editing.conftest import FIRST, SUBJECTS, Editable, documents


def copy_of(model):
    return Editable(model.api, model.copy().id)


@pytest.mark.parametrize(
    "options", [{}, {"start": "clusters", "topics": 4}, {"way": "continue_from", "memory": 0}]
)
def test_a_named_subject_that_has_gone_is_empty_and_a_new_one_gets_a_new_index(named, at, options):
    child = named.retrained("pets", "space", "food", "music", **options)
    assert child.places() == {subject: at[subject] for subject in ("pets", "space", "food")} | {"music": 4}
    gone, new = child.topics[at["money"]], child.topics[4]
    assert (gone["label"], gone["documents"], gone["retired"], new["named"]) == ("money", 0, False, False)
    assert child.changes()[1:] == [("kept", [at["money"]]), ("added", [4])]
    assert "(money) is empty" in child.view["changes"][1]["text"]
    assert child.view["changes"][2]["documents"] == 30
    assert not child.json("quality")["topics"][at["money"]]["findings"]
    pairs = named.json(f"compare/{child.id}")["items"]
    assert {pair["topic"]["label"] for pair in pairs if pair["same"]} == {"pets", "space", "food"}


def test_a_subject_that_comes_back_has_its_index_and_name_again(named, at):
    child = copy_of(named.retrained("pets", "space")).retrained("money", "pets")
    assert child.places() == {"money": at["money"], "pets": at["pets"]}
    assert child.topics[at["money"]]["label"] == "money"
    assert ("returned", [at["money"]]) in child.changes()


def test_a_continued_model_remembers_what_the_new_corpus_lacks(named, at):
    child = named.retrained("pets", "music", way="continue_from")
    assert child.places() == {"pets": at["pets"], "music": 4}
    assert child.topic_of("loan cash") == at["money"]
    assert [each["label"] for each in child.topics[:4]] == [each["label"] for each in named.topics]


@pytest.mark.parametrize("way", ["replaces", "continue_from"])
@pytest.mark.parametrize("count", [3, 6])
def test_with_fewer_or_more_topics_no_name_moves(named, at, way, count):
    child = named.retrained(*FIRST, way=way, topics=count)
    live = [each for each in child.topics if not each["retired"]]
    assert len(live) == count
    assert sum(each["named"] for each in live) >= 2
    for topic in live:
        words = {each["word"] for each in topic["words"]}
        assert not topic["named"] or words & set(SUBJECTS[topic["label"]].split())


@pytest.mark.parametrize("way", ["replaces", "continue_from"])
def test_edits_marks_seeds_and_stop_words_carry_through_every_round(api, merged, at, way):
    model = copy_of(merged)
    model.change(at["food"], mark="bad")
    assert model.change(at["space"], mark="good")["label"] == "space"
    asked = {"seeds": [["guitar", "piano"]], "stop_words": ["comet"]}
    api.patch(f"/v1/models/{model.id}", json=asked).raise_for_status()
    for _ in range(2):
        model = model.retrained(*FIRST, "music", way=way)
        assert model.places() == at | {"money": at["pets"], "food": None, "music": 4}
        assert [each["mark"] for each in model.topics if not each["retired"]].count("good") == 1
        assert len(model.topics) == 5
        assert {name: model.view[name] for name in asked} == asked
        assert model.tag("comet")[0]["known_tokens"] == 0


@pytest.mark.both_databases
def test_a_discovery_finds_a_new_theme_and_one_edit_adopts_it(api, named, at):
    later = api.upload(documents(*FIRST, seed=2) + documents("sea", count=12))
    found = api.json(f"/v1/discoveries/{api.finish(named.json('discoveries', {'corpus_id': later}))}")
    [theme] = found["themes"]
    assert sorted(theme["document_ids"]) == sorted(f"sea-{n}" for n in range(12))
    assert (
        set(theme["words"])
        == {each["word"] for each in found["unknown_words"]}
        == set(SUBJECTS["sea"].split())
    )
    assert (theme["documents"], theme["examples"][0]["id"]) == (12, theme["document_ids"][0])

    child = named.edited(theme["edit"])
    api.finish(child.json("taggings", {"corpus_id": later}))
    assert (child.places(), child.places(corpus_id=later)) == (at, at | {"sea": 4})
    assert child.topics[4]["label"] == theme["label"]
    again = api.finish(child.json("discoveries", {"corpus_id": later}))
    assert api.json(f"/v1/discoveries/{again}")["themes"] == []
    assert [each["id"] for each in child.json("discoveries")["items"]] == [again]
    assert api.delete(f"/v1/discoveries/{again}").status_code == 204


@pytest.mark.both_databases
def test_a_model_is_renamed_found_and_deleted_without_breaking_its_line(api, named, at, refused):
    child = named.edited({"op": "remove", "topic": at["food"]})
    last = child.edited({"op": "remove", "topic": at["pets"]})
    assert api.patch(f"/v1/models/{child.id}", json={"name": "Без Еды"}).json()["name"] == "Без Еды"
    assert [each["id"] for each in api.json("/v1/models", name="без е")["items"]] == [child.id]
    assert [each["id"] for each in api.json("/v1/models", parent_id=child.id)["items"]] == [last.id]
    assert [each["id"] for each in last.json("history")["items"]] == [named.id, child.id, last.id]

    aliases = ["first-in-the-way", "second-in-the-way"]
    for alias in aliases:
        api.put(f"/v1/aliases/{alias}", json={"model_id": child.id}).raise_for_status()
    assert child.json("deletion") == {
        "removes": {"labels": 4, "taggings": 1, "evaluations": 0, "discoveries": 0},
        "children": [last.id],
        "in_the_way": {"aliases": aliases, "jobs": []},
    }
    refused(api.delete(f"/v1/models/{child.id}"), 409, *aliases)
    refused(api.delete(f"/v1/corpora/{named.view['corpus_id']}"), 409, named.id, child.id, last.id)
    for path in [*(f"/v1/aliases/{alias}" for alias in aliases), f"/v1/models/{child.id}"]:
        api.delete(path).raise_for_status()
    assert last.view["parent_id"] == named.id
    assert last.changes() == [("removed", [at["food"]]), ("removed", [at["pets"]])]


def test_a_seeded_topic_takes_in_no_other_subject(trained):
    model = trained(topics=2, regularizers=[{"name": "seed_words", "words": [["moon", "orbit"]]}])
    assert model.places() == dict.fromkeys(FIRST, 1) | {"space": 0}
