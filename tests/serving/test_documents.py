"""Stored θ and tags: of the training corpus, and of others."""

from urllib.parse import quote

import numpy as np
import pytest


@pytest.mark.both_databases
def test_stored_documents_agree_with_tagging_them_again(model, pets_and_finance, agree):
    for document in pets_and_finance[::13]:
        stored = model.json(f"documents/{document['id']}")
        assert (stored["id"], stored["text"], stored["meta"]) == tuple(document.values())
        agree(stored, *model.tag(document))


def test_more_topics_than_are_stored_are_recomputed_and_agree(wide, agree):
    stored, whole = (wide.json("documents/pets-0", top=top) for top in (5, "all"))
    assert {len(token["topics"]) for token in whole["tokens"]} == {200}
    agree(stored, whole | {"tokens": [token | {"topics": token["topics"][:5]} for token in whole["tokens"]]})


@pytest.mark.both_databases
@pytest.mark.parametrize("method", ["mean", "geometric"])
def test_pages_hold_every_theta_once_and_in_order(model, pets_and_finance, method):
    pages = [model.json("documents", limit=15, method=method)]
    while after := pages[-1]["next"]:
        pages.append(model.json("documents", limit=15, method=method, after=after))
    items = [item for page in pages for item in page["items"]]
    fresh = model.json("theta", {"documents": pets_and_finance, "method": method})["results"]
    assert [item["id"] for item in items] == [document["id"] for document in pets_and_finance]
    assert np.allclose([item["theta"] for item in items], [each["theta"] for each in fresh], atol=1e-5)
    assert model.json("documents", after="999")["items"] == []


@pytest.mark.both_databases
@pytest.mark.parametrize("id", ["007", "7", "ё/1"])
def test_ids_come_back_unchanged_and_can_be_fetched(model, letters, agree, id):
    assert id in [item["id"] for item in model.json("documents", **letters)["items"]]
    stored = model.json(f"documents/{quote(id, safe='')}", **letters)
    assert stored["id"] == id
    agree(stored, *model.tag(stored["text"]))


@pytest.mark.both_databases
def test_a_repeated_id_is_named(api):
    with pytest.raises(RuntimeError, match="ё/1"):
        api.upload([{"id": id, "text": f"cat {n}"} for n, id in enumerate(("007", "ё/1", "7", "ё/1"))])


def test_a_stored_document_with_no_known_word_has_no_theta(model, letters):
    stored = model.json("documents/unknown", context=True, **letters)
    assert (stored["theta"], [token["topics"] for token in stored["tokens"]]) == (None, [[], []])


@pytest.mark.both_databases
def test_a_corpus_of_many_runs_reads_back_across_their_borders(api, model, agree):
    documents = ["cat bank dog " * 15_000, "", "loan bank " * 40_000, {"tokens": ["bank", "paw"]}, "cash"]
    query = {"corpus_id": api.upload(documents)}
    api.finish(model.json("taggings", query))
    items = model.json("documents", **query)["items"]
    assert [item["known_tokens"] for item in items] == [45_000, 0, 80_000, 2, 1]
    for item, document in zip(items[3:], documents[3:], strict=True):
        agree(model.json(f"documents/{item['id']}", **query), *model.tag(document))
    assert api.delete(f"/v1/corpora/{query['corpus_id']}").status_code == 204
    assert query["corpus_id"] not in [each["corpus_id"] for each in model.json("taggings")["items"]]


@pytest.mark.both_databases
def test_a_tagging_is_made_once_and_can_be_deleted(api, model, corpus_id, refused):
    copy, query = model.copy(), {"corpus_id": corpus_id}
    refused(api.get(copy / "documents"), 404, "imported", "/taggings")
    refused(api.get(copy / "documents", params=query), 404, "has not tagged")
    tagging_id = api.finish(copy.json("taggings", query))
    assert copy.json("taggings", query)["id"] == tagging_id
    assert len(copy.json("documents", **query)["items"]) == 40
    assert api.delete(copy / f"taggings/{tagging_id}").status_code == 204
    refused(api.get(copy / "documents", params=query), 404, "has not tagged")
    refused(api.delete(model / f"taggings/{model.json('taggings', query)['id']}"), 409, "Delete the model")


@pytest.mark.both_databases
@pytest.mark.parametrize("id", ["nobody", "%00"])
def test_a_missing_document_is_named(api, model, refused, id):
    refused(api.get(model / f"documents/{id}"), 404, "has no document")


def test_two_documents_with_200_topics_give_a_finite_model(api, train):
    tiny = train(api.upload(["cat dog pet", "loan cash debt"]), topics=200)
    assert np.allclose(api.phi(tiny.id).sum(0), 1, atol=1e-5)
    assert [sum(item["theta"]) for item in tiny.json("documents")["items"]] == pytest.approx([1, 1])
    assert sum(item["share"] for item in tiny.json("topics")["items"]) == pytest.approx(1)


def test_a_filter_that_leaves_no_word_is_named_with_its_counts(api, refused):
    request = {"corpus_id": api.upload(["cat dog", "dog pet", "pet cat"]), "vocabulary": {"min_df": 5}}
    accepted = api.json("/v1/models", request)
    assert api.wait(accepted["job_id"])["status"] == "failed"
    refused(api.get(f"/v1/models/{accepted['id']}/topics"), 409, "min_df", "5", "3")


def test_stored_documents_have_the_fit_and_topic_of_fresh_ones(model, letters):
    items = model.json("documents", **letters)["items"]
    assert len(items) == 5
    for item in items:
        stored, [fresh] = model.json(f"documents/{item['id']}", **letters), model.tag(item["snippet"])
        assert item["topic"] == stored["topic"] == fresh["topic"]
        assert item["fit"] == stored["fit"] == pytest.approx(fresh["fit"], abs=1e-3)
