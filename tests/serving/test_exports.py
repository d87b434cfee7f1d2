import csv
import io

import numpy as np
import pytest
from pyarrow import parquet


def rows(model, path, **query):
    return parquet.read_table(io.BytesIO(model.download(path, format="parquet", **query))).to_pylist()


def cells(model, path, **query):
    return list(csv.DictReader(io.StringIO(model.download(path, format="csv", **query).decode("utf-8-sig"))))


def test_phi_is_the_same_in_every_format(model, pets):
    arrays = np.load(io.BytesIO(model.download("phi", format="npz")), allow_pickle=False)
    phi, words = arrays["phi"], arrays["words"].tolist()
    assert phi.shape == (11, 2)
    assert phi[words.index("cat")].argmax() == pets
    assert arrays["topic_counts"].sum() == pytest.approx(240, rel=0.01)
    for table in rows(model, "phi"), cells(model, "phi"):
        assert [row["word"] for row in table] == words
        assert np.allclose([[float(row["topic_0"]), float(row["topic_1"])] for row in table], phi)


def test_theta_stands_beside_the_original_columns(model, letters, pets):
    table, stored = rows(model, "exports/theta", **letters), model.json("documents", **letters)["items"]
    assert list(table[0])[:6] == ["id", "Body", "date", "channel", "stars", "top_topic"]
    assert [row["id"] for row in table] == [item["id"] for item in stored]
    assert [row["top_topic"] for row in table] == [item["topic"] for item in stored]
    assert [table[2]["topic_0"], table[2]["topic_1"]] == pytest.approx(stored[2]["theta"])
    assert table[0]["top_label"] == model.json(f"topics/{pets}")["label"]
    assert (table[3]["Body"], table[3]["topic_0"]) == ("zzz qqq", None)


def test_cells_stay_text_in_a_spreadsheet(api, model):
    meta = {"=name": "@cmd", "change": "-5", "top_topic": "mine", "tags": ["a"]}
    query = {"corpus_id": api.upload([{"id": "+a", "text": '=1+1 "cat",\ndog', "meta": meta}])}
    api.finish(model.json("taggings", query))
    [row], [exact] = cells(model, "exports/theta", **query), rows(model, "exports/theta", **query)
    expected = {
        "id": "'+a",
        "text": '\'=1+1 "cat",\ndog',
        "'=name": "'@cmd",
        "change": "-5",
        "top_topic": "mine",
    }
    assert row.items() >= (expected | {"tags": '["a"]', "top_topic_": str(model.topic_of("cat"))}).items()
    assert (exact["id"], exact["=name"]) == ("+a", "@cmd")


def test_tags_have_a_row_for_each_known_token(model, letters):
    table = [row for row in rows(model, "exports/tags", **letters) if row["document_id"] == "ё/1"]
    tokens = model.json("documents/ё/1", **letters)["tokens"]
    for row, token in zip(table, tokens, strict=True):
        assert all(row[name] == token[name] for name in ("start", "end", "text", "word"))
        assert {"topic": row["topic_1"], "p": pytest.approx(row["p_1"], abs=1e-6)} == token["topics"][0]
    assert len(cells(model, "exports/tags")) == 240


def test_pyldavis_gets_what_its_input_check_asks_for_with_our_indexes(model, letters, pets):
    data = model.json("exports/pyldavis", **letters)
    phi, theta = np.array(data["topic_term_dists"]), np.array(data["doc_topic_dists"])
    assert phi.shape == (theta.shape[1], len(data["vocab"])) == (2, len(data["term_frequency"]))
    assert len(theta) == len(data["doc_lengths"]) == 4
    assert np.allclose([*phi.sum(1), *theta.sum(1)], 1, atol=1e-4)
    assert phi[:, data["vocab"].index("cat")].argmax() == theta[0].argmax() == pets
    assert (data["sort_topics"], data["start_index"]) == (False, 0)
