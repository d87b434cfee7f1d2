"""Edits and descent of a model with the real English encoder."""

import pytest

from tests.editing.conftest import Editable


@pytest.fixture(scope="module")
def first(embedded, tickets):
    """A model of the tickets on theft, delivery and login."""
    api = embedded.api
    return Editable(api, api.train(api.upload(tickets[:120]), topics=3))


def test_a_merge_is_undone_by_a_split_or_by_a_description_in_other_words(first):
    at = first.places()
    merged = first.edited({"op": "merge", "topics": [at["theft"], at["delivery"]]})
    assert merged.places() == at | {"delivery": at["theft"]}
    assert sorted(merged.edited({"op": "split", "topic": at["theft"]}).places().values()) == sorted(
        [at["theft"], at["login"], 3]
    )
    added = merged.edited({"op": "add", "description": "late or missing shipments"})
    assert added.places() == at | {"delivery": 3}
    stored = added.json("documents/delivery-0")
    assert stored["theta"] == pytest.approx(added.tag(stored["text"])[0]["theta"], abs=0.01)


def test_a_new_theme_is_adopted_or_gets_a_new_index_when_another_goes(first, tickets):
    api, at = first.api, first.places()
    later = api.upload(tickets[40:])
    found = api.json(f"/v1/discoveries/{api.finish(first.json('discoveries', {'corpus_id': later}))}")
    assert {id.split("-")[0] for theme in found["themes"] for id in theme["document_ids"]} == {"food"}
    adopted = first.edited(found["themes"][0]["edit"])
    assert (adopted.places(), adopted.topic_of(found["themes"][0]["examples"][0]["text"])) == (at, 3)

    child = Editable(api, api.train(later, replaces=first.id, topics=3))
    places = child.places()
    assert places.pop("food") >= 3
    assert places == {subject: at[subject] for subject in ("delivery", "login")}
    assert child.topics[at["theft"]]["retired"]
