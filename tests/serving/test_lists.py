"""Lists of documents: their order, their filters by column, their excerpts, and the topics' sizes."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis.ranges import range_edges

FILLER = "and so on " * 100


def ids(answer):
    return [item["id"] for item in answer["items"]]


@pytest.fixture(scope="module")
def orders(api, model):
    """The query that names 150 orders, each with its own shop, price and times."""
    rows = [
        {"id": f"{n}", "text": "cat dog", "price": round(1.07**n, 2), "shop": f"{'sS'[n % 2]}hop {n:03}"}
        | {
            "a=b": f"x={n % 3}",
            "date": f"2024-03-01 {23 - n % 24:02}:00",
            "sent": f"2024-{1 + n % 6:02}-{1 + n % 25:02}",
        }
        for n in range(150)
    ]
    rows[0] |= {"text": f"💰 {FILLER}two Cats, a dog &#34;paw&#34; {FILLER}", "price": None}
    rows[1]["text"], rows[2]["text"] = "", "the"
    rows[3]["tags"], rows[4]["tags"] = ["late", "lost"], ["lost"]
    upload = api.post("/v1/corpora?date_column=date", files={"file": ("orders.json", json.dumps(rows))})
    query = {"corpus_id": api.finish(upload.json())}
    api.finish(model.json("taggings", query))
    return query


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("sort", "descending", "first"),
    [
        ("price", False, ["1", "2"]),
        ("price", True, ["149", "148"]),
        ("date", False, ["23", "47"]),
        ("date", True, ["0", "24"]),
        ("shop", True, ["149", "148"]),
        ("sent", True, ["149", "23"]),
    ],
)
def test_a_list_is_sorted_by_any_column(model, orders, sort, descending, first):
    query = {"sort": sort, "descending": descending, **orders}
    page = model.json("documents", limit=100, **query)
    rest = model.json("documents", after=page["next"], **query)
    assert (ids(page)[:2], rest["next"]) == (first, None)
    assert sorted(map(int, ids(page) + ids(rest))) == [*range(150)]
    assert sort != "price" or ids(rest)[-1] == "0"


def test_the_clearest_mentions_come_first(model, letters, finance):
    assert ids(model.json("documents", mentions=finance, **letters))[1] == "ё/1"
    clearest = ids(model.json("documents", mentions=finance, clearest=True, **letters))
    assert (clearest[0], clearest[-1]) == ("7", "ё/1")


def test_a_bad_order_is_refused(api, model, refused):
    refused(api.get(model / "documents", params={"sort": "subject", "clearest": True}), 422, "`clearest`")
    refused(api.get(model / "documents", params={"sort": "prise"}), 422, "'prise'", "'subject'")
    refused(api.get(model / "documents", params={"descending": True}), 422, "`sort`")


@pytest.mark.parametrize(
    ("meta", "expected"),
    [
        ("price=1.07..1.23", [1, 2, 3]),
        ("price=1.07..<1.23", [1, 2]),
        (["price=..1.1", "price=23000.."], [1, 149]),
        ("price=cheap..dear", []),
        ("tags=lost", [3, 4]),
        ('tags=["lost"]', [4]),
        (["a=b=x=1", "price=..1.4"], [1, 4]),
        ("sent=2024-06-24..", [23, 149]),
    ],
)
def test_filters_take_ranges_and_names_with_an_equals_sign(model, orders, meta, expected):
    assert ids(model.json("documents", meta=meta, **orders)) == [*map(str, expected)]


def test_values_are_found_in_a_column_of_too_many_to_list(model, orders):
    assert sorted(model.json("values", field="tags", **orders)["items"]) == ["late", "lost"]
    assert model.json("values", field="shop", search="P 14", limit=2, **orders)["items"] == [
        "shop 140",
        "Shop 141",
    ]


@pytest.mark.parametrize(("field", "groups", "missing"), [("price", 6, 1), ("sent", 6, 0), ("a=b", 3, 0)])
def test_shares_come_in_ranges_that_the_filter_takes(model, orders, field, groups, missing):
    shares = model.json("shares", field=field, ranges=6, **orders)
    assert (len(shares["items"]), shares["missing"]) == (groups, missing)
    for item in shares["items"]:
        assert (
            10
            < item["documents"]
            == model.json("sizes", meta=f"{field}={item['value']}", **orders)["documents"]
        )


@pytest.mark.parametrize(
    ("numbers", "edges"),
    [
        (np.arange(0.5, 100), [30, 50, 80]),
        (np.arange(1990, 2025), [2000, 2010, 2015]),
        (np.append(np.zeros(90), np.arange(1, 11)), [1]),
    ],
)
def test_ranges_have_round_edges(numbers, edges):
    assert range_edges(numbers.astype(float), 4) == edges


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e300, 1e300), min_size=1), st.integers(2, 20))
def test_no_range_is_empty(numbers, most):
    edges = range_edges(np.array(numbers), most)
    assert len(edges) < most
    assert set(np.searchsorted(edges, numbers, "right")) == set(range(len(edges) + 1))


@pytest.mark.parametrize(
    ("contains", "marked"),
    [("CAT", ["cat"]), ('dog "paw', ["dog &#34;paw"]), (["two", "ca*"], ["two", "Cats"])],
)
def test_an_excerpt_shows_a_match_wherever_it_stands(model, orders, contains, marked):
    pieces = model.json("documents", contains=contains, excerpts=True, **orders)["items"][-1]["excerpt"]
    assert [piece["text"] for piece in pieces if piece["match"]] == marked
    text = "".join(piece["text"] for piece in pieces)
    assert text == "cat dog" or (
        text[0] == text[-1] == "…" and text[1:-1] in model.json("documents/0", **orders)["text"]
    )
    assert len(text) < 450


def test_each_document_with_no_topic_says_why(model, orders):
    assert ids(model.json("documents", no_topic_reason="no_words", **orders)) == ["1", "2"]
    assert model.json("documents/2", **orders)["no_topic_reason"] == "no_words"
    results = model.tag("cat dog", "", "cat " + "zebra giraffe okapi " * 5)
    assert [result["no_topic_reason"] for result in results] == [None, "no_words", "unlike_every_topic"]
    rows = model.download("exports/theta", names=True, topic="none", **orders).decode()
    assert rows.count('"no words"') == 2


def test_the_map_places_a_searchs_matches(api, model, refused):
    for query, body in ({"search": "paw"}, {"text": "paw"}), ({"like": "pets-0"}, {"document_id": "pets-0"}):
        placed = ids(model.json("map/documents", limit=5, **query))
        assert sorted(placed) == sorted(ids(model.json("similar", body | {"limit": 5})))
        assert len(placed) == 5
    refused(api.get(model / "map/documents", params={"search": "paw", "like": "pets-0"}), 422, "`like`")


def test_a_topics_size_is_of_documents_unless_they_are_too_few(api, model, train, pets_and_finance):
    def sizes(model):
        return [
            (topic["size_of"], pytest.approx(topic["size"], abs=0.1))
            for topic in model.json("topics")["items"]
        ]

    book = " ".join(document["text"] for document in pets_and_finance)
    assert sizes(model) == [("documents", 0.5)] * 2
    assert sizes(model.copy()) == sizes(train(api.upload([book]), topics=2)) == [("words", 0.5)] * 2
    assert [theme["size"] for theme in model.json("hierarchy", themes=1)["themes"]] == [1]
