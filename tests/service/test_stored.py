"""The databases and model files of each release so far; stored/record.py adds a release."""

import gzip
import io
import json
from pathlib import Path

import numpy as np
import pytest

from tests.harness.service import Service

RELEASES = [path.parent for path in sorted(Path(__file__).parent.glob("stored/*/answers.json"))]


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def then(release):
    return json.loads((release / "answers.json").read_text())


@pytest.fixture(scope="module")
def opened(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    (folder / "contopic.db").write_bytes(gzip.decompress((release / "contopic.db.gz").read_bytes()))
    with Service(folder) as service:
        yield service.start().api


def tags(document):
    return {
        (token["start"], token["word"], tag["topic"]): tag["p"]
        for token in document["tokens"]
        for tag in token["topics"]
    }


def assert_same_model(api, name, then):
    text = " ".join(token["text"] for token in then["document"]["tokens"])
    [tagged] = api.json(f"/v1/models/{name}/tag", {"documents": [{"text": text}]})["results"]
    assert tagged["theta"] == pytest.approx(then["document"]["theta"], abs=1e-3)
    assert tags(tagged) == pytest.approx(tags(then["document"]), abs=1e-3)
    assert api.json(f"/v1/models/{name}/topics")["items"][0]["label"] == "renamed"


def test_a_stored_database_gives_the_answers_that_it_gave(opened, then):
    assert_same_model(opened, "stored", then)
    document = opened.json("/v1/models/stored/documents/pets-1")
    assert (document["theta"], tags(document)) == (then["document"]["theta"], tags(then["document"]))
    assert opened.json("/v1/models/stored/quality")["coherence"] == then["quality"]["coherence"]


def test_a_stored_corpus_and_model_can_be_trained_further(opened):
    corpus_id = opened.json("/v1/models/stored")["corpus_id"]
    assert opened.phi(opened.train(corpus_id, continue_from="stored")).shape == (11, 2)


def test_a_stored_model_file_is_imported(opened, release, then):
    response = opened.post("/v1/models/import", content=(release / "model.contopic").read_bytes())
    assert_same_model(opened, response.raise_for_status().json()["id"], then)


def assert_same_topics_and_tags(api, name, then):
    shown = "label", "retired", "mark", "words"
    topics = api.json(f"/v1/models/{name}/topics")["items"]
    for topic, before in zip(topics, then["topics"]["items"], strict=True):
        assert [topic[field] for field in shown] == [before[field] for field in shown]
    results = api.json(f"/v1/models/{name}/tag", {"documents": then["texts"]})["results"]
    for result, before in zip(results, then["tagged"]["results"], strict=True):
        assert result["topic"] == before["topic"]
        assert result["theta"] == pytest.approx(before["theta"], abs=1e-3)
        assert tags(result) == pytest.approx(tags(before), abs=1e-3)


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name, indirect=True)
@pytest.mark.parametrize("alias", ["encoder", "edited"])
def test_models_with_an_encoder_and_with_edits_open_whole(opened, release, alias):
    then = json.loads((release / f"{alias}.json").read_text())
    assert_same_topics_and_tags(opened, alias, then)
    changes = [{"documents": None} | each for each in then["model"]["changes"]]
    assert opened.json(f"/v1/models/{alias}")["changes"] == changes
    documents = opened.json(f"/v1/models/{alias}/documents", limit=20)["items"]
    for document, before in zip(documents, then["documents"]["items"], strict=True):
        assert {name: document[name] for name in before} == before
    imported = opened.post("/v1/models/import", content=(release / f"{alias}.contopic").read_bytes())
    assert_same_topics_and_tags(opened, imported.raise_for_status().json()["id"], then)


@pytest.mark.parametrize(
    ("name", "path", "newer"),
    [
        ("index", "documents", lambda data: npz(dict(np.load(io.BytesIO(data))) | {"version": 99})),
        ("quality", "quality", lambda data: json.dumps(json.loads(data) | {"format": 99}).encode()),
    ],
)
def test_what_a_newer_release_stored_is_refused(embedded, pets_and_finance, name, path, newer):
    api = embedded.api
    model_id = api.train(api.upload(pets_and_finance), topics=2)
    [folder] = embedded.sql("SELECT folder FROM models WHERE id = :id", id=model_id)
    chunk = f"folder = {folder} AND name = '{name}'"
    [data] = embedded.sql(f"SELECT data FROM chunks WHERE {chunk}")
    embedded.sql(f"UPDATE chunks SET data = :data WHERE {chunk}", data=newer(data))
    assert "version 99" in api.get(f"/v1/models/{model_id}/{path}").json()["detail"]
    embedded.sql(f"UPDATE folders SET format = 99 WHERE id = {folder}")
    assert "newer contopic" in api.get(f"/v1/models/{model_id}/topics").json()["detail"]


def npz(arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def test_a_stored_model_is_edited_and_replaced(opened):
    stored = opened.json("/v1/models/stored")
    edits = [{"op": "merge", "topics": [0, 1]}, {"op": "split", "topic": 0}]
    edited = opened.finish(opened.json("/v1/models/stored/edits", {"edits": edits}))
    assert opened.json(f"/v1/models/{edited}/compare/stored")["same_topics"] == 2
    child = opened.train(stored["corpus_id"], replaces="stored")
    assert opened.json(f"/v1/models/{child}/topics/0")["label"] == "renamed"


def test_a_stored_corpus_has_column_types_that_can_be_corrected(opened, release):
    path = f"/v1/corpora/{opened.json('/v1/models/stored')['corpus_id']}"
    assert opened.json(path)["read_as"]["column_types"]["subject"]["kind"] == "category"
    opened.patch(path, json={"column_types": {"subject": "identifier"}}).raise_for_status()
    assert opened.json("/v1/models/stored/fields")["items"][0]["type"]["kind"] == "identifier"
    if (release / "encoder.json").exists():
        impact = opened.json("/v1/models/encoder/impact", field="rating")
        assert (impact["type"]["scale"], impact["overall"]) == ([1, 5], pytest.approx(290 / 84))


def test_a_stored_corpus_grows_and_forgets(opened, release):
    """It comes last, since it changes what the other tests look at."""
    for alias in ["stored", "encoder"] if (release / "encoder.json").exists() else ["stored"]:
        model = f"/v1/models/{alias}"
        corpus = f"/v1/corpora/{opened.json(model)['corpus_id']}"
        gone, kept, *others = opened.json(f"{model}/documents")["items"]
        text, tagged = (
            opened.json(f"{corpus}/documents/{kept['id']}")["text"],
            opened.json(f"{model}/documents/{kept['id']}"),
        )
        opened.finish(opened.json(f"{corpus}/documents", {"documents": [{"id": "new", "text": text}]}))
        opened.finish(opened.json(f"{corpus}/deletions", {"ids": [gone["id"]]}))
        *old, new = opened.json(f"{model}/documents")["items"]
        assert old == [kept, *others]
        assert opened.json(f"{model}/documents/{kept['id']}") == tagged
        assert new["theta"] == pytest.approx(kept["theta"], abs=1e-3)
        assert "new" in [
            hit["id"]
            for hit in opened.json(f"{model}/similar", {"document_id": kept["id"], "limit": 30})["items"]
        ]
        edited = opened.finish(opened.json(f"{model}/edits", {"edits": [{"op": "merge", "topics": [0, 1]}]}))
        assert opened.json(f"/v1/models/{edited}/sizes")["documents"] == len(old) + 1
