"""Aliases, and models that take over from others."""

import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest


def point(api, name, model):
    return api.put(f"/v1/aliases/{name}", json={"model_id": model.id})


def reordered(model, order):
    """A copy of the model with its topics in this order."""
    arrays, file = dict(np.load(io.BytesIO(model.download("exports/model")))), io.BytesIO()
    moved = {name: arrays[name][order] for name in ("topic_counts", "keywords")}
    labels = json.loads(arrays["labels"].tobytes())
    moved["labels"] = np.frombuffer(json.dumps([labels[topic] for topic in order]).encode(), np.uint8)
    np.savez(file, **arrays | moved | {"phi": arrays["phi"][:, order]})
    return replace(model, id=model.api.post("/v1/models/import", content=file.getvalue()).json()["id"])


@pytest.mark.both_databases
def test_an_alias_stands_for_its_model_until_it_is_deleted(api, model, refused):
    copy, named = model.copy(), replace(model, id="support-tickets")
    assert point(api, named.id, copy).json() == {"name": named.id, "model_id": copy.id}
    assert named.json("topics") == copy.json("topics")
    assert named.json("tag", {"documents": []})["model_id"] == copy.id
    assert api.json("/v1/aliases/support-tickets") in api.json("/v1/aliases")["items"]
    refused(api.delete(f"/v1/models/{copy.id}"), 409, "support-tickets")
    assert api.delete("/v1/aliases/support-tickets").status_code == 204
    refused(api.post(named / "tag", json={"documents": []}), 404, "support-tickets")
    copy.tag("cat")
    assert api.delete(f"/v1/models/{copy.id}").status_code == 204
    refused(api.post(copy / "tag", json={"documents": []}), 404, copy.id)


@pytest.mark.parametrize("name", ["model_1", "import", "a b"])
def test_a_name_that_could_be_mistaken_is_refused(api, model, refused, name):
    refused(point(api, name, model), 422)


@pytest.mark.both_databases
def test_no_request_fails_while_an_alias_moves_and_old_models_go(api, model):
    copies, named, done = [model.copy() for _ in range(4)], replace(model, id="moving"), threading.Event()
    point(api, named.id, copies[0]).raise_for_status()

    def ask(path, body):
        while not done.is_set():
            named.json(path, body)

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(ask, "tag", {"documents": ["cat"]}), pool.submit(ask, "topics", None)]
        try:
            for old, new in pairwise(copies):
                point(api, named.id, new).raise_for_status()
                assert named.json("theta", {"documents": []})["model_id"] == new.id
                api.delete(f"/v1/models/{old.id}").raise_for_status()
        finally:
            done.set()
    assert [client.exception() for client in clients] == [None, None]


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_a_retrained_model_takes_over_indexes_and_labels(api, model, train, agree, order):
    earlier = reordered(model, order)
    pets = earlier.topic_of("cat")
    api.patch(earlier / f"topics/{pets}", json={"label": "Pets"}).raise_for_status()
    heir = train(replaces=earlier.id)
    assert heir.topic_of("cat") == pets
    assert heir.json("tag", {"documents": []})["labels"] == earlier.json("tag", {"documents": []})["labels"]
    assert "cat" in [each["word"] for each in heir.json(f"topics/{pets}")["words"]]
    stored = heir.json("documents/pets-0")
    agree(stored, *heir.tag(stored["text"]))


def test_an_automatic_label_loses_a_word_that_the_new_model_lacks(model, train, pets):
    first, _ = model.json(f"topics/{pets}")["label"].split(", ")
    heir = train(replaces=model.id, vocabulary={"extra_stop_words": [first]})
    assert first not in heir.json(f"topics/{pets}")["label"].split(", ")
