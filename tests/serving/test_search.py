"""Similar documents, filters, trends and shares."""

from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis.trends import CALENDAR, calendar_bins


def ids(answer):
    return [item["id"] for item in answer["items"]]


@pytest.mark.both_databases
def test_similar_documents_come_best_first_and_those_without_known_words_match_as_typed(model, letters):
    found = model.json("similar", {"text": "my dog and my cat"}, **letters)
    assert ids(found)[:2] == ["007", "ё/1"]
    assert found["items"][0]["scores"]["topics"] == pytest.approx(1, abs=0.01)
    assert "unknown" not in ids(found)
    assert ids(model.json("similar", {"text": "zzz qqq"}, **letters)) == ["unknown"]
    assert ids(model.json("similar", {"text": "xqzvk"}, **letters)) == []
    assert ids(model.json("similar", {"document_id": "unknown"}, **letters)) == []


@pytest.mark.both_databases
def test_a_document_is_not_similar_to_itself_and_filters_apply(model, letters):
    assert set(ids(model.json("similar", {"document_id": "7", "limit": 2}, **letters))) == {"undated", "ё/1"}
    assert ids(model.json("similar", {"document_id": "7", "limit": 1}, meta="channel=mail", **letters)) == [
        "ё/1"
    ]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"date_from": "2024-02-01", "date_to": "2024-04-02"}, ["7", "unknown"]),
        ({"meta": "channel=mail"}, ["007", "ё/1", "unknown"]),
        ({"meta": ["channel=mail", "stars=5", "stars=3", "stars=1"]}, ["007", "ё/1"]),
        ({"meta": "channel=pigeon"}, []),
    ],
)
def test_documents_by_date_and_metadata(model, letters, query, expected):
    assert ids(model.json("documents", **query, **letters)) == expected


def test_documents_by_topic(model, letters, pets, finance):
    assert ids(model.json("documents", topic=pets, **letters)) == ["007"]
    assert ids(model.json("documents", topic=pets, min_share=0.2, **letters)) == ["007", "ё/1"]
    first = model.json("documents", topic=finance, limit=2, **letters)
    second = model.json("documents", topic=finance, limit=2, after=first["next"], **letters)
    assert (ids(first), ids(second), second["next"]) == (["7", "ё/1"], ["undated"], None)


@pytest.mark.both_databases
def test_a_bad_filter_says_what_there_is(api, model, refused):
    refused(api.get(model / "documents", params={"meta": "subjet=pets"}), 422, "'subjet'", "'subject'")
    refused(api.get(model / "documents", params={"topic": 2}), 404, "0 to 1")
    refused(api.get(model / "documents", params={"min_share": 0.5}), 422, "`topic`")
    refused(api.post(model / "similar", json={}), 422, "`document_id`")


@pytest.mark.both_databases
def test_trends_have_calendar_bins_an_empty_march_and_an_undated_count(model, letters, pets):
    trends = model.json("trends", period="month", **letters)
    assert [(item["start"], item["end"], item["documents"]) for item in trends["items"]] == [
        ("2024-01-01", "2024-02-01", 1),
        ("2024-02-01", "2024-03-01", 1),
        ("2024-03-01", "2024-04-01", 0),
        ("2024-04-01", "2024-05-01", 2),
    ]
    january, _, march, april = (item["shares"] for item in trends["items"])
    assert (np.argmax(january), march, trends["undated"]) == (pets, None, 1)
    assert [item["no_topic"] for item in trends["items"]] == [0, 0, 0, 1]
    assert april == pytest.approx(model.json("documents/ё/1", **letters)["theta"])
    assert model.json("trends", **letters)["period"] == "week"


@pytest.mark.both_databases
def test_a_corpus_with_no_dates_has_no_trend(model):
    trends = model.json("trends")
    assert (trends["items"], trends["undated"]) == ([], 40)


@pytest.mark.both_databases
def test_shares_by_a_field(model, letters, finance):
    shares = model.json("shares", field="channel", **letters)
    assert [(item["value"], item["documents"]) for item in shares["items"]] == [("mail", 3), ("phone", 1)]
    assert (np.argmax(shares["items"][1]["shares"]), shares["missing"]) == (finance, 1)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.dates(date(1790, 1, 1), date(2100, 1, 1)), min_size=1), st.sampled_from(list(CALENDAR)))
def test_every_date_lies_in_its_bin(days, period):
    bins, edges = calendar_bins(np.array(days, "datetime64[D]"), period)
    for day, start, end in zip(days, edges[bins].tolist(), edges[bins + 1].tolist(), strict=True):
        assert day < end
        assert start == {
            "day": day,
            "week": day - timedelta(day.weekday()),
            "month": day.replace(day=1),
            "quarter": date(day.year, day.month - (day.month - 1) % 3, 1),
            "year": date(day.year, 1, 1),
            "decade": date(day.year // 10 * 10, 1, 1),
        }[period]  # fmt: skip


@pytest.fixture(scope="module")
def notes(api, model):
    texts = {
        "order": "Order 88123: my cat is NOT working, Zbigniew",
        "fur": "dog fur",
        "copy": "Dog, fur!",
        "paw": "A paw, not\nworking",
        "category": "a category of loan; it isn’t in C++",
        "cafe": "pet CAFE\u0301 我喜欢猫",
        "escaped": "We said &#34;it&#39;s&quot; R&amp;D",
    }
    query = {"corpus_id": api.upload([{"id": id, "text": text} for id, text in texts.items()])}
    api.finish(model.json("taggings", query))
    return query


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("contains", "expected"),
    [
        ("cat", ["order"]),
        ("categ*", ["category"]),
        ("categ", []),
        ("not working", ["order", "paw"]),
        ("working not", []),
        ("dog fur", ["fur", "copy"]),
        (["not working", "zbigniew"], ["order"]),
        ("isn't", ["category"]),
        ("c++", ["category"]),
        ("café", ["cafe"]),
        ("喜欢", ["cafe"]),
        (".*[", []),
        ('"not working"', ["order", "paw"]),
        ("“Dog fur”", ["fur", "copy"]),
        ("'dog fur'", ["fur", "copy"]),
        ('said "it\'s" R&D', ["escaped"]),
        ("the dog", []),
    ],
)
def test_documents_by_word_or_phrase(model, notes, contains, expected):
    assert ids(model.json("documents", contains=contains, **notes)) == expected


def test_a_word_of_the_vocabulary_is_found_in_its_other_forms(api, train):
    corpus_id = api.upload(["one mouse", "two mice", "a mousetrap"])
    model = train(corpus_id, topics=2, passes=1, vocabulary={"language": "en", "min_df": 1})
    assert ids(model.json("documents", contains="mouse")) == ["1", "2"]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("text", "best"), [("paw", "paw"), ("the pet", "cafe"), ("88123", "order"), ("Zbigniew", "order")]
)
def test_search_finds_the_words_even_outside_the_vocabulary(model, notes, text, best):
    first, *others = model.json("similar", {"text": text}, **notes)["items"]
    assert (first["id"], first["scores"]["words"]) == (best, 1)
    assert not any(item["scores"]["words"] for item in others)


def test_a_topics_best_documents_are_distinct_texts(model, notes, pets):
    best = set(ids(model.json(f"topics/{pets}/documents", **notes)))
    assert len(best & {"fur", "copy"}) == 1
    without_topic = ids(model.json("documents", topic="none", **notes))
    assert without_topic
    assert best.isdisjoint(without_topic)


def test_documents_that_fit_no_topic_are_listed_and_counted_apart(model, letters, pets, finance):
    assert ids(model.json("documents", topic="none", **letters)) == ["unknown"]
    sizes = model.json("sizes", **letters)
    assert (sizes["documents"], sizes["no_topic"]) == (5, 1)
    assert [sizes["items"][topic]["documents"] for topic in (pets, finance)] == [1, 3]
    assert [item["no_topic"] for item in model.json("shares", field="channel", **letters)["items"]] == [1, 0]


def test_the_map_keeps_a_topics_documents_together(model):
    items = model.json("map/documents")["items"]
    points, topics = (
        np.array([[item["x"], item["y"]] for item in items]),
        np.array([item["topic"] for item in items]),
    )
    distances, same = np.linalg.norm(points[:, None] - points, axis=2), topics[:, None] == topics
    assert (len(items), points.min(), points.max()) == pytest.approx((40, 0, 1), abs=1e-6)
    assert 2 * distances[same].mean() < distances[~same].mean()


@pytest.mark.parametrize("limit", [1, 2, 3, 30])
def test_the_map_is_of_a_bounded_sample_that_stays_the_same(model, limit):
    first, again = (model.json("map/documents", limit=limit) for _ in range(2))
    assert (len(first["items"]), first["documents"], first) == (limit, 40, again)
    assert all(0 <= item[axis] <= 1 for item in first["items"] for axis in "xy")
    assert model.json("map/documents", contains="unicorn")["items"] == []
