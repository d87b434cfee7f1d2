"""Every answer goes by a column's type, and the user's own cells leave as they came."""

import csv
import io
import json
import re
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

COLUMNS = {
    "phone": [f"4477009000{n:02}" for n in range(24)],
    "x": ["101", "205", "330"] * 8,
    "version": ["3.10", "3.1"] * 12,
    "amount": ["950", "2,500"] * 12,
    "score": ["1", "5", "1.0", "4", "-1", "3"] * 4,
    "channel": ["chat", "chat ", "mail", "chat"] * 6,
    "year": ["2019", "2021", "2022"] * 8,
    "text": ["cat dog pet", "loan cash debt"] * 12,
}


def as_csv(columns):
    csv.writer(file := io.StringIO()).writerows([columns, *zip(*columns.values(), strict=True)])
    return file.getvalue().encode()


def tagged(model, content, name="a.csv", **options):
    upload = model.api.post("/v1/corpora", params={"filename": name, **options}, content=content)
    query = {"corpus_id": model.api.finish(upload.raise_for_status().json())}
    model.api.finish(model.json("taggings", query))
    return query


def sheet(model, query):
    content = model.download("exports/theta", format="xlsx", **query)
    return {
        name: cells
        for name, *cells in zip(*openpyxl.load_workbook(io.BytesIO(content))["documents"].values, strict=True)
    }


@pytest.fixture(scope="module")
def query(model):
    return tagged(model, as_csv(COLUMNS))


def test_the_corpus_and_its_fields_show_the_same_types(api, model, query):
    corpus = api.json(f"/v1/corpora/{query['corpus_id']}")
    types = corpus["read_as"]["column_types"]
    kinds = ["identifier", "number", "category", "number", "rating", "category", "date"]
    assert [each["kind"] for each in types.values()] == kinds
    assert {field["name"]: field["type"] for field in model.json("fields", **query)["items"]} == types
    assert ("decimal=comma" in corpus["warnings"][0], corpus["warnings"][1][:13]) == (True, "-1 in 'score'")


def test_means_go_by_the_columns_convention(model, query):
    amount, score = (model.json("impact", field=name, **query) for name in ("amount", "score"))
    assert (amount["overall"], score["overall"], score["missing"]) == (1725, pytest.approx(2.8), 4)


@pytest.mark.parametrize(
    ("field", "counts", "spelling"),
    [
        ("score", {"1": 8, "3": 4, "4": 4, "5": 4}, "1.0"),
        ("channel", {"chat": 18, "mail": 6}, "chat "),
        ("amount", {"950": 12, "2500": 12}, "950.00"),
        ("version", {"3.10": 12, "3.1": 12}, "3.10"),
    ],
)
def test_a_value_is_one_value_in_every_answer(model, query, field, counts, spelling):
    shares = model.json("shares", field=field, **query)["items"]
    impact = model.json("impact", field=field, kind="categorical", **query)["overall"]
    for items in shares, impact:
        assert [(item["value"], item["documents"]) for item in items] == [*counts.items()]
    [listed] = [each["values"] for each in model.json("fields", **query)["items"] if each["name"] == field]
    assert {*listed} == {*counts}
    for value, count in [*counts.items(), (spelling, next(iter(counts.values())))]:
        assert model.json("sizes", meta=f"{field}={value}", **query)["documents"] == count


def test_codes_are_never_averaged_unasked(model, query):
    page = model.download("exports/report", **query).decode()
    assert re.findall(
        r"<h2>Topics by <bdi>(\w+)</bdi></h2>\s+<p class=\"note\">\s+Each topic's mean", page
    ) == ["score", "amount"]
    assert "with those that have -1 for no answer" in page
    assert model.json("impact", field="phone", **query)["kind"] == "categorical"
    assert model.json("impact", field="version", kind="numeric", **query)["overall"] == pytest.approx(3.1)


def test_years_are_binned_by_year(model, query):
    trends = model.json("trends", **query)
    assert (trends["period"], [item["documents"] for item in trends["items"]]) == ("year", [8, 0, 8, 8])


def test_a_workbook_has_the_cells_as_they_came_and_their_numbers_beside_them(model, query):
    columns = sheet(model, query)
    assert all(columns[name] == COLUMNS[name] for name in ("phone", "version", "amount", "score", "channel"))
    assert (columns["x"][:2], columns["year"][:2]) == ([101, 205], [2019, 2021])
    assert (columns["amount (number)"][:2], columns["score (number)"][2:5]) == ([950, 2500], [1, 4, None])


@pytest.mark.both_databases
def test_a_stored_corpus_is_corrected_for_the_models_that_it_has(api, model, refused):
    query = tagged(model, as_csv(COLUMNS), column_types='{"x": "category"}')
    path = f"/v1/corpora/{query['corpus_id']}"
    assert model.json("impact", field="x", **query)["kind"] == "categorical"
    assert model.json("impact", field="amount", **query)["overall"] == 1725
    corrections = {"amount": {"kind": "number", "decimal": "comma"}, "score": "category"}
    corpus = api.patch(path, json={"column_types": corrections}).raise_for_status().json()
    assert (corpus, corpus["warnings"]) == (api.json(path), [])
    assert corpus["read_as"]["column_types"]["x"]["kind"] == "category"
    assert model.json("impact", field="amount", **query)["overall"] == 476.25
    assert "-1" in [item["value"] for item in model.json("shares", field="score", **query)["items"]]
    for wrong, words in [
        ({"channel": "number"}, "no numbers"),
        ({"shop": "number"}, "no column 'shop'"),
        ({"year": "number"}, "Read the corpus again"),
        ({"score": {"kind": "rating", "scale": [5, 1]}}, "lowest value"),
    ]:
        refused(api.patch(path, json={"column_types": wrong}), 422, words)
    refused(api.post("/v1/corpora", params={"column_types": "x"}, content=b"a,b"), 422, "JSON")


TRICKY = [
    "3.10", "+447700900001", "12E3", "12.500", "007", "5", "-1", "4,5", "1.0", "4.5", "$1,200.50", "4/5",
    "n/a", " 7 ", "TRUE", "=1+1", "2024-01-31", "31/01/2024", "2024-01-31T10:30:00+02:00", "1" * 17, "",
    "-0", "0.00001", "<r>a</r>", "a & <b>",
]  # fmt: skip
texts = st.sampled_from(TRICKY) | st.text('01.,-e "\né💰', max_size=5)
integers, floats = st.integers(-(10**14), 10**14), st.integers(-(10**9), 10**9).map(lambda n: n / 1000)
days = st.dates(date(1950, 1, 1), date(2050, 1, 1)).map(date.isoformat)
KINDS = [
    texts,
    st.sampled_from(TRICKY[:12]),
    integers,
    floats,
    st.booleans(),
    days,
    texts | integers | floats,
]
NAMES = ["rating", "price", "version", "sent", "x"]
tables = st.tuples(
    *(st.sampled_from(KINDS).flatmap(lambda cells: st.lists(cells, min_size=3, max_size=3)) for _ in NAMES)
)


def as_xlsx(columns):
    book = openpyxl.Workbook()
    for row in [[*columns], *zip(*columns.values(), strict=True)]:
        book.active.append(row)
    for cell in (cell for row in book.active for cell in row if isinstance(cell.value, str)):
        cell.data_type = "s"
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_json(columns):
    return json.dumps([dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)])


def as_parquet(columns):
    parquet.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def shown(cell):
    """What a reader sees in a cell."""
    if isinstance(cell, datetime):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, bool | int | float):
        return json.dumps(cell).removesuffix(".0")
    return cell or ""


@pytest.mark.parametrize("write", [as_csv, as_xlsx, as_json, as_parquet])
@settings(derandomize=True, deadline=None, max_examples=5)
@given(tables)
def test_an_export_has_the_cells_of_its_upload(model, write, table):
    columns = dict(zip(NAMES, table, strict=True)) | {"codes": TRICKY[:3], "more": TRICKY[3:6]}
    for name, cells in columns.items():
        if write is as_csv or (write is as_parquet and len({*map(type, cells)}) > 1):
            columns[name] = [*map(shown, cells)]
    content = write({"text": ["cat", "loan", "dog"]} | columns)
    query = tagged(model, content, f"a.{write.__name__[3:]}", text_column="text")

    text = model.download("exports/theta", format="csv", **query).decode("utf-8-sig")
    in_csv = [*csv.DictReader(io.StringIO(text, newline=""))]
    in_parquet = parquet.read_table(io.BytesIO(model.download("exports/theta", format="parquet", **query)))
    in_sheet = sheet(model, query)
    for name, cells in columns.items():
        is_mixed = len({type(cell) is str for cell in cells}) > 1
        for row, cell in enumerate(cells):
            spelled, stored, in_cell = in_csv[row][name], in_parquet[name][row].as_py(), in_sheet[name][row]
            if type(cell) is str:
                is_formula = cell.lstrip().startswith(("=", "+", "-"))
                assert spelled == cell or (is_formula and spelled == f"'{cell}")
                assert (stored, shown(in_cell)) == (cell, cell)
                assert write is as_csv or not isinstance(in_cell, int | float)
            else:
                assert json.loads(spelled) == (json.loads(stored) if is_mixed else stored) == in_cell == cell
