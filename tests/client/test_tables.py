"""A DataFrame in, and DataFrames out."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from contopic_client import Client, ContopicError, ContopicWarning
from contopic_client.user_data import READ_OPTIONS

from engine.readers.read_options import ReadOptions
from tests.harness.service import SAMPLE

TEXTS = ["slow wifi signal", "fresh coffee at breakfast", "loud noise at night"]
INDEXES = {
    "integers": pd.Index([7, -1, 3], name="rating"),
    "repeated": pd.Index([1, 1, 0]),
    "with gaps": pd.Index([0.5, None, 2]),
    "dates": pd.to_datetime(["2024-03-01", "2024-01-01", "2024-01-01"]),
    "levels": pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["shop", None]),
}


def test_stored_results_have_the_users_index_and_agree_with_new_ones(model, reviews):
    documents, theta = model.documents(), model.theta()
    for table in (documents, theta, model.documents(reviews), model.theta(reviews["review"])):
        pd.testing.assert_index_equal(table.index, reviews.index)
    assert documents["snippet"].tolist() == reviews["review"].tolist()
    assert np.allclose(theta, model.theta(reviews), atol=1e-3)
    placed = documents.dropna(subset="topic")
    assert placed["topic"].tolist() == theta.loc[placed.index].idxmax(axis=1).tolist()
    assert (
        placed["topic_label"].value_counts().to_dict()
        == model.topics().set_index("label")["documents"].to_dict()
    )


def test_another_client_gets_the_index_back_from_the_service(embedded, model, reviews):
    with Client(embedded.url) as other:
        pd.testing.assert_index_equal(other.model(model.id).theta().index, reviews.index)


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_any_index_survives_an_upload_and_a_filter(client, model, topic_of, index):
    frame = pd.DataFrame({"review": TEXTS, "rating": [1, 5, 2], "index": 0, "id": 0}, index=index)
    later = client.upload(frame, text_column="review")
    pd.testing.assert_index_equal(model.documents(corpus=later).index, index)
    pd.testing.assert_index_equal(model.theta(corpus=later, topic=topic_of(TEXTS[2])).index, index[2:])
    assert model.tags(frame).index.equals(index.repeat(3))
    assert (later.info["read_as"]["date_column"] == "date") == isinstance(index, pd.DatetimeIndex)


def test_cells_of_any_type_arrive_as_they_were(client):
    cells = {
        0: pd.Series(["cat \ud800 dog", None], dtype=object),
        "whole": pd.array([2**60 + 1, None], "Int64"),
        "fraction": [0.1 + 0.2, np.nan],
        "when": pd.to_datetime(["2024-03-31T20:00+08:00", None]),
        "month": pd.period_range("2024-01", periods=2, freq="M"),
        "tags": [np.array(["a", "b"]), []],
        "kind": pd.Categorical(["x", None]),
    }
    with pytest.warns(ContopicWarning) as caught:
        corpus = client.upload(pd.DataFrame(cells), text_column=0, date_column="when")
    first, second = client.request("GET", f"{corpus.path}/documents")["items"]
    assert (first["text"], first["date"], second["text"]) == ("cat \ufffd dog", "2024-03-31T12:00:00Z", "")
    assert [*first["meta"].values()] == [
        2**60 + 1,
        0.1 + 0.2,
        "2024-03-31T20:00:00+08:00",
        "2024-01",
        ["a", "b"],
        "x",
    ]
    assert [*second["meta"].values()] == [None, None, None, "2024-02", [], None]
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize(
    ("data", "ids"),
    [
        (TEXTS, [0, 1, 2]),
        ((text.split() for text in TEXTS), [0, 1, 2]),
        ([{"body": text} for text in TEXTS], [0, 1, 2]),
        ([{"id": f"0{n}", "text": text} for n, text in enumerate(TEXTS)], ["00", "01", "02"]),
        (pd.Series(TEXTS, index=[5, 6, 9]), [5, 6, 9]),
    ],
    ids=["texts", "tokens", "records", "records with ids", "series"],
)
def test_lists_are_numbered_as_python_numbers_them(client, model, data, ids):
    documents = model.documents(corpus=client.upload(data))
    assert documents["snippet"].to_dict() == dict(zip(ids, TEXTS, strict=True))


def test_a_file_is_read_as_it_is_and_can_be_read_again(client):
    corpus = client.upload(str(SAMPLE), date_column="none")
    again = corpus.read_again(text_column="section")
    assert corpus.summary == "132 documents (format=csv, text_column=text, id_column=id)"
    assert again.summary == "132 documents (format=csv, text_column=section, id_column=id)"
    again.delete()
    assert {corpus.id, again.id} & {each.id for each in client.corpora()} == {corpus.id}
    assert set(READ_OPTIONS) == set(ReadOptions.model_fields)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ({"text": TEXTS}, {}, "A dict holds no documents"),
        (pa.table({"text": TEXTS}), {}, "A pyarrow.lib.Table holds no documents"),
        ([], {}, "no documents"),
        (SAMPLE.parent, {}, "is a folder"),
        (TEXTS, {"text": "x"}, "no read option 'text'"),
        (pd.DataFrame([TEXTS], columns=["a", "b", "b"]), {}, "two columns named 'b'"),
        (pd.DataFrame({"text": TEXTS, "key": [1, None, 2]}), {"id_column": "key"}, "an id of its own"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_corpus_is_refused_by_name(client, data, options, cause):
    with pytest.raises((TypeError, ContopicError), match=cause):
        client.upload(data, **options)


def test_new_texts_keep_their_places_through_batches_and_gaps(model, topic_of):
    texts = pd.Series([*TEXTS, None, "zzz"] * 60, index=range(300, 0, -1))
    documents = model.documents(texts)
    assert documents["topic"].tolist() == [*map(topic_of, TEXTS), pd.NA, pd.NA] * 60
    assert model.theta(texts).isna().all(axis=1).tolist() == [False, False, False, True, True] * 60
    tags = model.tags(texts, top=2)
    assert len(tags) == 60 * 9 * 2
    assert all(texts[place][tag.start : tag.end] == tag.text for place, tag in tags.head(40).iterrows())
    assert model.segments(TEXTS)["text"].tolist() == TEXTS
    assert list(model.documents([]).columns) == list(documents.columns)


def test_impact_is_that_of_the_users_own_rows(model, reviews, topic_of):
    impact, topics = model.impact("rating"), model.documents()["topic"]
    means = reviews["rating"].groupby(topics).mean()
    assert np.allclose(impact.loc[means.index, "mean"], means)
    assert {*impact.index[:2]} == {topic_of("noise"), topic_of("wifi")}
    assert impact["direction"].iloc[0] == "below"
    counts = (
        model.impact("rating", "categorical").query("documents > 0").groupby(["topic", "value"])["documents"]
    )
    assert counts.sum().tolist() == reviews.groupby([topics, "rating"]).size().tolist()


def test_filters_search_and_trends(model, reviews, topic_of):
    late = reviews[(reviews["date"] >= "2024-07-01") & reviews["rating"].isin([1, 2])]
    chosen = model.documents(date_from=pd.Timestamp("2024-07-01"), meta={"rating": [1, 2]})
    assert chosen.index.tolist() == late.index.tolist()
    assert reviews["review"][model.search("earplugs", 3).index].str.contains("earplugs").all()
    assert set(model.examples(topic_of("garage"), 3)["topic"]) == {topic_of("garage")}
    shares = model.trends("quarter").pivot(columns="topic", values="share")[topic_of("wifi")]
    assert shares[date(2024, 10, 1)] > 5 * shares[date(2024, 1, 1)]
    with pytest.raises(TypeError, match="no filter 'contain'"):
        model.documents(contain="wifi")


def test_without_frames_the_same_rows_come_as_dicts(embedded, model):
    with Client(embedded.url, frames=False) as plain:
        same = plain.model(model.id)
        assert same.topics() == model.topics().reset_index().to_dict("records")
        assert same.theta(TEXTS)[1] == {"id": 1, **model.theta(TEXTS).loc[1]}


def test_a_model_moves_as_a_file_and_its_results_are_saved(client, model, reviews, tmp_path):
    imported = client.import_model(model.export("model", tmp_path / "reviews.contopic"))
    assert np.allclose(imported.theta(TEXTS), model.theta(TEXTS))
    with pytest.raises(ContopicError, match="no documents of its own"):
        imported.documents()
    imported.delete()
    table = pd.read_parquet(model.export("theta", tmp_path / "theta.parquet", meta={"rating": 1}))
    assert table["booking"].tolist() == reviews.query("rating == 1").index.tolist()
    assert "rating" in model.report(tmp_path / "report.html", "rating").read_text()


def test_column_types_are_given_at_upload_and_corrected_later(client):
    frame = pd.DataFrame({"text": TEXTS, "x": [1, 2, 3], "shop": [1, 1, 2]})
    corpus = client.upload(frame, column_types={"x": "rating"})
    assert [each["kind"] for each in corpus.column_types.values()] == ["rating", "category"]
    corpus.correct_columns({"shop": "number"})
    assert client.corpus(corpus.id).column_types["shop"]["kind"] == "number"
    assert corpus.read_again(date_column="none").column_types["x"]["kind"] == "rating"
