import csv
import io
import json
from datetime import datetime
from urllib.parse import unquote

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from app.exports import xlsx
from store.problems import Problem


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


@pytest.mark.both_databases
def test_theta_stands_beside_the_original_columns(model, letters, pets):
    table, stored = rows(model, "exports/theta", **letters), model.json("documents", **letters)["items"]
    assert list(table[0])[:6] == ["id", "Body", "date", "channel", "stars", "top_topic"]
    assert [row["id"] for row in table] == [item["id"] for item in stored]
    assert [row["top_topic"] for row in table] == [item["topic"] for item in stored]
    assert [table[2]["topic_0"], table[2]["topic_1"]] == pytest.approx(stored[2]["theta"])
    assert table[0]["top_label"] == model.json(f"topics/{pets}")["label"]
    assert (table[3]["Body"], table[3]["topic_0"]) == ("zzz qqq", None)


@pytest.mark.both_databases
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
    assert exact["tags"] == ["a"]


@pytest.mark.both_databases
def test_tags_have_a_row_for_each_known_token(model, letters):
    table = [row for row in rows(model, "exports/tags", **letters) if row["document_id"] == "ё/1"]
    tokens = model.json("documents/ё/1", **letters)["tokens"]
    for row, token in zip(table, tokens, strict=True):
        assert all(row[name] == token[name] for name in ("start", "end", "text", "word"))
        assert {"topic": row["topic_1"], "p": pytest.approx(row["p_1"], abs=1e-6)} == token["topics"][0]
    assert len(cells(model, "exports/tags")) == 240


def test_csv_and_parquet_hold_the_same_tags(model):
    query = tagged(model, [{"id": '=a,"b"', "text": "Cat loan"}, {"id": "＋1", "text": "dog"}]) | {
        "names": True
    }
    spelled, exact = cells(model, "exports/tags", **query), rows(model, "exports/tags", **query)
    assert [row["document_id"] for row in spelled] == ["'" + row["document_id"] for row in exact]
    for row, values in zip(spelled, exact, strict=True):
        for name, value in list(values.items())[1:]:
            assert (np.float32 if name.startswith("p_") else type(value))(row[name]) == value


def test_pyldavis_gets_what_its_input_check_asks_for_and_counts_from_one(model, letters, pets):
    data = model.json("exports/pyldavis", **letters)
    phi, theta = np.array(data["topic_term_dists"]), np.array(data["doc_topic_dists"])
    assert phi.shape == (theta.shape[1], len(data["vocab"])) == (2, len(data["term_frequency"]))
    assert len(theta) == len(data["doc_lengths"]) == 4
    assert np.allclose([*phi.sum(1), *theta.sum(1)], 1, atol=1e-4)
    assert phi[:, data["vocab"].index("cat")].argmax() == theta[0].argmax() == pets
    assert (data["sort_topics"], data["start_index"]) == (False, 1)


def tagged(model, source, **options):
    query = {"corpus_id": model.api.upload(source, **options)}
    model.api.finish(model.json("taggings", query))
    return query


@pytest.mark.both_databases
def test_own_columns_come_back_as_they_came(model, tmp_path):
    records = [
        {"id": 7, "title": "Cat", "body": "dog pet", "marks": [1, 2.5], "seen": True, "big": 2**60},
        {"id": 8, "title": "Loan", "body": "", "marks": [], "seen": None, "big": 1},
    ]
    (file := tmp_path / "own.json").write_text(json.dumps(records))
    query = tagged(model, file, text_column="body", title_column="title")
    assert [dict(list(row.items())[:6]) for row in rows(model, "exports/theta", **query)] == records


def test_a_workbook_has_real_types_plain_text_and_a_legend(model, pets, tmp_path):
    long, markup = "💰 cat " * 6000, "<r><t>x</t></r>"
    table = [
        ("text", "date", "stars", "code", "account", "=note"),
        ("=1+1 cat dog", "2024-01-31 10:30", "5", "007", "12345678901234567", markup),
        (long, "1790-01-08", "4,5", "008", "1", "http://example.org"),
        ("", "soon", "", "009", "2", "-"),
    ]
    (file := tmp_path / "book.tsv").write_text("\n".join(map("\t".join, table)), "utf-8")
    content = model.download("exports/theta", format="xlsx", **tagged(model, file, date_column="date"))
    book = openpyxl.load_workbook(io.BytesIO(content))
    header, first, second, third = book["documents"].values
    label = model.json(f"topics/{pets}")["label"]
    assert header[1:7] == table[0]
    assert f"topic_{pets}: {label}" in header
    assert (first[1:7], second[2:4], third[2:4]) == (table[1], ("1790-01-08", "4,5"), ("soon", None))
    assert header[7:9] == ("date (UTC)", "stars (number)")
    assert (first[7:9], second[7:9]) == ((datetime(2024, 1, 31, 10, 30), 5), ("1790-01-08", 4.5))
    assert 32_760 < len(second[1].encode("utf-16-le")) / 2 <= 32_767
    assert second[1].endswith("[…]")
    assert "f" not in {cell.data_type for row in book["documents"] for cell in row}
    _, *topics, no_topic = book["topics"].values
    assert (topics[pets][:2], no_topic[1]) == ((pets, label), "No topic")
    assert sum(row[3] for row in [*topics, no_topic]) == 3


def test_a_table_too_long_for_a_workbook_is_refused_before_it_is_written():
    table = pa.table({"word": ["cat"]})
    with pytest.raises(Problem, match="1,048,576 rows"):
        xlsx.write("tags", iter([table]), 1 << 20, legend=table)


def test_every_table_can_carry_the_labels(model):
    labels = model.json("trends")["labels"]
    named = [f"topic_{index}: {label}" for index, label in enumerate(labels)]
    for path in "phi", "exports/theta":
        assert list(cells(model, path, names=True)[0])[-2:] == named
    tags = rows(model, "exports/tags", names=True)
    assert {(row["topic_2"], row["label_2"]) for row in tags} == set(enumerate(labels))


@pytest.mark.both_databases
def test_exports_take_the_filters(model, letters):
    [row] = rows(model, "exports/theta", topic="none", **letters)
    assert (row["id"], row["top_topic"], row["top_label"], row["top_share"]) == ("unknown", None, None, None)
    assert {row["document_id"] for row in rows(model, "exports/tags", meta="stars=1", **letters)} == {"7"}
    for path in "exports/theta", "exports/tags":
        assert rows(model, path, contains="unicorn", **letters) == []
        assert cells(model, path, contains="unicorn", **letters) == []


def test_files_are_named_after_the_model(api, train):
    named = train(topics=2, passes=1, name='Отзывы "Q1"/2024')
    disposition = api.get(named / "exports/theta").headers["content-disposition"]
    assert unquote(disposition).endswith("filename*=UTF-8''Отзывы-Q1-2024-documents.csv")


@settings(derandomize=True, deadline=None, max_examples=5)
@given(st.lists(st.lists(st.sampled_from(["Cat", "loan", "💰", "ёж", "猫", "\n", "the"])), min_size=3))
def test_an_exported_token_is_the_text_between_its_offsets(model, words):
    documents = [" ".join(words[0]) + " dog", {"tokens": [*words[1], "loan"]}, *map(" ".join, words[2:])]
    table = rows(model, "exports/tags", **tagged(model, documents))
    assert [[row[name] for name in ("document_id", "start", "end", "text")] for row in table] == [
        [str(number), token["start"], token["end"], token["text"]]
        for number, result in enumerate(model.tag(*documents), 1)
        for token in result["tokens"]
        if token["word"]
    ]
