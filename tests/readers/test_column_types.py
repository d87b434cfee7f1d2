"""What each metadata column is, and what its cells are worth by that type."""

import json
import tracemalloc
from datetime import datetime
from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from engine.errors import InputError
from engine.readers.columns.cell_reader import CellReader
from engine.readers.columns.census import take_census
from engine.readers.columns.settling import settle_stored_types

# These files are model-written.
CASES = Path(__file__).parent / "cases"


def table(delimiter="\t", **columns):
    rows = [
        [*columns, "text"],
        *([*cells, "some plain words"] for cells in zip(*columns.values(), strict=True)),
    ]
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def numbers(result, name):
    reader = CellReader(result.types[name])
    return [reader.number(meta.get(name)) for meta in result.metas]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["950", "$1,200.50", "-$3"], [950, 1200.5, -3], "$"),
        (["1.200,50 €", "2.500 €", "12,- €"], [1200.5, 2500, 12], "€"),
        (["2,500", "4,5"], [2.5, 4.5], None),
        (["2.500", "0.125"], [2.5, 0.125], None),
        (["1,250,000", "2,500"], [1250000, 2500], None),
        (["1\u202f200,50", "3 000"], [1200.5, 3000], None),
        (["CHF 1'200.50", "CHF 7"], [1200.5, 7], "CHF"),
        (["₹1,20,000", "₹2,500"], [120000, 2500], "₹"),
        (["(1,200.00)", "−5", "+2", "1.5e-3", ".5"], [-1200, -5, 2, 0.0015, 0.5], None),
        (["１，２００．５", "٣٫٥"], [1200.5, 3.5], None),
        (["950", "1.2K", "3.4M", "2 million", "1.5万"], [950, 1200, 3_400_000, 2_000_000, 15_000], None),
        (["1,2 Mio. €", "950 EUR", "5k€", "7 Euro"], [1_200_000, 950, 5000, 7], "€"),
        (["$ -", "$ (5.00)", "($7.00)", "3.50-", "2 USD", "$1.2k"], [0, -5, -7, -3.5, 2, 1200], "$"),
        (["5 min", "7 minutes", "1 Minute", "2 mins"], [5, 7, 1, 2], "min"),
        (["5km", "2 km"], [5, 2], "km"),
        (["1 день", "2 дня", "5 дней"], [1, 2, 5], "day"),
        (["1 day", "12 days", "n/a", "", "-"], [1, 12, None, None, None], "day"),
    ],
)
def test_amounts_are_read_by_the_convention_that_their_column_proves(read, cells, values, unit):
    result = read(table(amount=cells))
    found = result.types["amount"]
    assert (found.kind, found.unit, found.warnings, numbers(result, "amount")) == ("number", unit, [], values)
    assert [meta["amount"] for meta in result.metas] == cells


@pytest.mark.parametrize(("large", "other"), [("2,500", "comma"), ("2.500", "point")])
def test_where_two_conventions_fit_the_likelier_is_taken_and_the_option_named(read, large, other):
    content = table(";", amount=["950", large])
    result = read(content)
    assert numbers(result, "amount") == [950, 2500]
    assert numbers(read(table(amount=["50", large])), "amount") == [50, 2500]
    assert f"taken as 2500. If it is 2.5, set decimal={other}." in result.types["amount"].warnings[0]
    for options in ({"decimal": other}, {"column_types": {"amount": {"kind": "number", "decimal": other}}}):
        told = read(content, **options)
        assert (numbers(told, "amount"), told.types["amount"].warnings) == ([950, 2.5], [])


def test_the_rest_of_the_file_speaks_for_a_column_in_doubt(read):
    assert numbers(read(table(amount=["2.500", "1.250"], weight=["0,5", "3"])), "amount") == [2500, 1250]
    assert numbers(read(table(amount=["2.500", "1.250"], weight=["0.5", "3"])), "amount") == [2.5, 1.25]
    assert numbers(read(table(";", amount=["2.500", "1.250"])), "amount") == [2500, 1250]


def test_the_last_row_settles_the_convention_of_all(read):
    cells = [f"{1 + n % 9},{n % 1000:03}" for n in range(12_000)]
    assert numbers(read(table(amount=[*cells, "4,5"])), "amount")[1] == 2.001
    assert numbers(read(table(amount=[*cells, "1,000,000"])), "amount")[1] == 2001


def test_numbers_that_came_as_numbers_keep_their_value_among_texts(read):
    documents = [{"text": "some words", "meta": {"price": cell}} for cell in (1.125, "4,5", "2.500", 7)]
    assert numbers(read(json.dumps({"documents": documents}), "a.json"), "price") == [1.125, 4.5, 2500, 7]


def test_other_units_are_never_averaged_together(read):
    assert read(table(wait=["5 min", "2 h", "30 min", "1 h"])).types["wait"].kind == "category"
    result = read(table(price=["$5"] * 19 + ["€700"]))
    assert numbers(result, "price")[-2:] == [5, None]
    assert "'€700'" in result.types["price"].warnings[0]


def test_bare_numbers_beside_a_rarer_unit_take_it_with_a_warning(read):
    content = table(wait=["5", "7", "2 weeks"])
    assert "taken to be in 'week'" in read(content).types["wait"].warnings[0]
    told = read(content, column_types={"wait": {"kind": "number", "unit": "days"}})
    assert numbers(told, "wait") == [5, 7, None]


def test_words_may_be_left_out_of_a_mean_but_the_largest_values_may_not(read):
    types = read(table(visits=["1", "2", "3", "5 or more"], price=["1", "2", "3", "refused"])).types
    assert (types["visits"].kind, types["price"].kind) == ("category", "number")
    assert read(table(rating=["5 Fab", "1 Meh", "3 Hm"])).types["rating"].kind == "category"


def test_ratings_are_numbers_however_they_are_spelled(read):
    result = read((CASES / "ratings.csv").read_bytes())
    plain = numbers(result, "plain")
    assert plain[:3] == [2, 2, 1]
    for name in ("plain", "stars", "out_of", "slash", "rated", "symbols", "likert"):
        found = result.types[name]
        assert (found.kind, found.scale, found.warnings, numbers(result, name)) == (
            "rating",
            [1, 5],
            [],
            plain,
        )
    assert numbers(result, "percent") == [20 * each for each in plain]
    assert numbers(result, "comma") == [each - 0.5 for each in plain]
    assert [name for name, each in result.types.items() if each.assumed] == ["plain"]


@pytest.mark.parametrize(
    ("name", "cells", "values", "scale"),
    [
        ("rating", ["4/5", "6/10", "3/5", "100%"], [4, 3, 3, 5], [1, 5]),
        ("x", ["★★★½☆", "⭐️⭐️", "★☆☆☆☆"], [3.5, 2, 1], [1, 5]),
        ("x", ["4,0 von 5 Sternen", "1,5 von 5 Sternen"], [4, 1.5], [1, 5]),
        ("Q7", ["1 - Very poor", "2", "Excellent (7)"], [1, 2, 7], [1, 7]),
        ("Q1", ["5 Strongly agree", "1 Disagree", "3 Neutral"], [5, 1, 3], [1, 5]),
        ("rating", ["5 Excellent", "4 Very good", "3 Average", "2 Meh"], [5, 4, 3, 2], [1, 5]),
        ("x", ["4*", "2*"], [4, 2], [1, 5]),
        ("x", ["4 of 5 bubbles", "5つ星のうち2.0", "星5つ中3"], [4, 2, 3], [1, 5]),
        ("How likely are you to recommend our product?", [0, 9, 10], [0, 9, 10], [0, 10]),
        ("sentiment", [-1, 1], [-1, 1], [-1, 1]),
        ("sentiment", [-1, 0, 1], [-1, 0, 1], [-1, 1]),
        ("sentiment", [-2, -1, 0, 2], [-2, -1, 0, 2], [-2, 2]),
        ("CSAT", ["80%", "35%"], [80, 35], [0, 100]),
    ],
)
def test_a_rating_has_its_scale(read, name, cells, values, scale):
    result = read(table(**{name: cells}))
    assert (result.types[name].kind, result.types[name].scale, numbers(result, name)) == (
        "rating",
        scale,
        values,
    )


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("score", [1, 2, 3, 4, 5], -1),
        ("Q1", [1, 2, 3, 4, 5], -1),
        ("Q1", [1, 2, 3, 4, 5], 99),
        ("rating", [1, 2, 3, 4, 5], 9),
        ("rating", [4, 5], 99),
        ("nps", [*range(11)], -1),
        ("age", [*range(18, 80)], 999),
        ("income", [n + 0.5 for n in range(2000)], -999),
    ],
)
def test_a_code_for_no_answer_is_missing_with_a_warning(read, name, values, code):
    content = table(**{name: [*values, code]})
    result = read(content)
    assert numbers(result, name) == [*values, None]
    assert result.types[name].warnings[0].startswith(f"{code} in {name!r} was taken to mean no answer")
    kept = read(content, column_types={name: {"kind": "number", "missing": []}})
    assert (numbers(kept, name), kept.types[name].warnings) == ([*values, code], [])


def test_rare_slips_are_missing_and_leave_a_ratings_scale_alone(read):
    result = read(table(rating=[1, 2, 3, 4, 5] * 1200 + [99] * 500 + [*range(100, 220)]))
    found = result.types["rating"]
    assert (found.scale, found.missing, numbers(result, "rating")[6000:]) == ([1, 5], [99], [None] * 620)
    assert "such as '100', are not a rating" in found.warnings[1]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("price", [9, 19, 29, 99, 999]),
        ("change", [-3, -1, 0, 4, 20]),
        ("age", [*range(18, 90), 99]),
        ("rating", [1, 3, 5, 9]),
        ("score", [1] * 200 + [2, 40, 3500]),
    ],
)
def test_a_value_that_only_looks_like_a_code_counts(read, name, cells):
    assert numbers(read(table(**{name: cells})), name) == cells


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", [f"+4477009000{n:02}" for n in range(30)], "identifier"),
        ("x", [447700900000 + n for n in range(30)], "identifier"),
        ("x", [f"4477009000{n:02}.0" for n in range(30)], "identifier"),
        ("x", [f"600 100 2{n:02}" for n in range(30)], "identifier"),
        ("x", [17 * 10**17 + n for n in range(30)], "identifier"),
        ("x", [*range(10_000, 11_000), "02134"], "identifier"),
        ("x", ["3.9", "3.10", "3.11"] * 10, "category"),
        ("x", ["3.9", "3.8", "3.7"] * 10 + ["3.9.1"], "category"),
        ("x", ["1 - Billing", "2 - Delivery"] * 10, "category"),
        ("x", ["12E3", "14E2"] * 10, "category"),
        ("app_version", ["3.1", "3.2"] * 10, "category"),
        ("Page No.", [1, 2, 3, 4, 5] * 4, "category"),
        ("shop", [1, 2, 3, 4, 5] * 4, "category"),
        *((name, [1, 2, 3, 4, 5] * 4, "category") for name in ("Store Num", "STOREID", "Filialnummer")),
        ("Which version do you use?", ["3.1", "3.2"] * 10, "category"),
        ("What is the age of your account?", [1, 2, 10], "number"),
        ("What do you think of our product?", [1, 2, 3, 4, 5], "rating"),
        ("Note", ["1", "2-", "3-"] * 8, "category"),
        ("price", ["$5 B", "$700"] * 10, "category"),
        ("comment_num", [1, 2, 10], "number"),
        ("order #", [*range(500, 530)], "identifier"),
        ("rating_count", [1, 2, 3, 4, 5], "number"),
        ("number_of_pages", [10, 200, 35], "number"),
        ("store_rating", [4, 5], "rating"),
        ("amount", [1_000_000, 2_500_000], "number"),
        ("agent_response_time", [12, 300, 40], "number"),
        ("wait_time", [12, 1500, 40], "number"),
    ],
)
def test_figures_that_name_things_are_no_numbers(read, name, cells, kind):
    assert read(table(**{name: cells}), id_column="none").types[name].kind == kind


def test_bare_figures_under_an_unknown_name_are_only_assumed_to_be_numbers(read):
    doubtful = {"x": [101, 205] * 2, "version_major": [1, 2, 3, 4], "release_of": [3.1, 3.2] * 2}
    doubtful |= {"python": [3.8, 3.9] * 2, "caller": [f"4.477{n}E+11" for n in range(4)]}
    sure = {"y": [1.5, 2, 0.25, 7], "z": ["3 kg", "4 kg"] * 2, "age": [30, 40] * 2}
    types = read(table(**doubtful, **sure)).types
    assert {each.kind for each in types.values()} == {"number"}
    assert [name for name, each in types.items() if each.assumed] == [*doubtful]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "1.0", "2.500", "2.5"], ["1", "1", "2.5", "2.5"]),
        (["chat", "chat ", "Chat", "chat", "café", "cafe\u0301"], ["chat"] * 4 + ["café"] * 2),
        (["7", "7.0", "3.1", "3.10", "A"], ["7", "7", "3.1", "3.10", "A"]),
        (["31/01/2024", "31/1/2024", "01/02/2024"], ["2024-01-31", "2024-01-31", "2024-02-01"]),
    ],
)
def test_spellings_of_one_value_are_one_value(read, cells, values):
    reader = CellReader(read(table(x=cells)).types["x"])
    counts = {cell: cells.count(cell) for cell in cells}
    by_cell = dict(zip(counts, reader.values(counts), strict=True))
    assert [by_cell[cell] for cell in cells] == values


def test_the_user_corrects_a_type_and_what_was_found_can_be_sent_back(read):
    content = table(shop=[1, 2, 3], x=[0, 4, 5], when=["01/02/2024"] * 3)
    asked = {"shop": "number", "x": {"kind": "rating", "scale": [1, 5]}}
    result = read(content, column_types=asked | {"when": {"kind": "date", "date_order": "mdy"}})
    assert (numbers(result, "shop"), numbers(result, "x"), result.days[0]) == (
        [1, 2, 3],
        [None, 4, 5],
        "2024-01-02",
    )
    assert read(content, column_types=result.read_as.model_dump()["column_types"]).types == result.types
    assert read(table(x=["2024-01-31"]), column_types={"x": "category"}).days == [None]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"y": "number"}, r"no column 'y'.*of 'x'\."),
        ({"x": "rating"}, "no numbers"),
        ({"x": "date"}, "no dates"),
    ],
)
def test_a_type_that_cannot_hold_is_refused(read, asked, message):
    with pytest.raises(InputError, match=message):
        read(table(x=["red", "blue"]), column_types=asked)


def test_a_stored_corpus_gets_the_types_that_reading_gives(read):
    result = read(table(date=["13/02/2024", "01/03/2024"], sent=["01/02/2024"] * 2, stars=["4/5", "1/5"]))
    read_as = result.read_as.model_dump()
    assert [each["kind"] for each in read_as["column_types"].values()] == ["date", "date", "rating"]
    assert settle_stored_types(lambda: [result.metas], {}, read_as) == read_as["column_types"]


def test_the_census_does_not_grow_with_the_rows():
    def kept(batches):
        tracemalloc.start()
        rows = (range(1000 * batch, 1000 * batch + 1000) for batch in range(batches))
        census = take_census([{"a": f"{n}.5", "b": f"note {n}", "c": n} for n in each] for each in rows)
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert census["a"].numerals == 1000 * batches
        return size

    assert kept(12) < 1.5 * kept(2)


SPELLINGS = {
    "{:,.2f}": {},
    "${:,.2f}": {},
    "{:,.2f} €": str.maketrans(",.", ".,"),
    "{:,.2f} kr": str.maketrans(",.", "\u00a0,"),
    "{:.2f}": str.maketrans(".", ","),
}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(1, 10**10), min_size=1, max_size=6), st.sampled_from([*SPELLINGS]))
def test_any_amounts_come_back(read, cents, spelling):
    cells = [spelling.format(each / 100).translate(SPELLINGS[spelling]) for each in cents]
    assert numbers(read(table(amount=cells)), "amount") == [each / 100 for each in cents]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.text("0129.,-/e %$★(", max_size=7) | st.floats() | st.integers() | st.booleans() | st.none(),
        max_size=6,
    ),
    st.sampled_from(["x", "rating", "price", "shop"]),
)
def test_any_cells_get_a_type_that_reads_them(read, cells, name):
    result = read(json.dumps([{"text": "some words", name: cell} for cell in [*cells, 1]]), "a.json")
    json.dumps([result.types[name].model_dump(), numbers(result, name)], allow_nan=False)
    assert read(json.dumps([{"text": "a b"} | meta for meta in result.metas]), "a.json").types == result.types


def test_a_total_row_is_no_document(read):
    result = read((CASES / "total_row.csv").read_bytes())
    ratings = numbers(result, "rating")
    assert (len(ratings), round(sum(ratings) / len(ratings), 2), result.types["rating"].scale) == (
        84,
        3.45,
        [1, 5],
    )
    assert result.warnings.endswith("were left out (1, the first is row 86).")


ROWS = "review_id;amount;text\n" + "".join(f"r{n};{n},5;some words\n" for n in range(1, 7))


@pytest.mark.parametrize(
    "end", [";24;", "Summe;24,00;", ";24;Grand Total", "Total;24;\nAverage;4;\nCount;6;", "\nTotal;120;\n"]
)
def test_totals_and_means_close_a_table_in_many_ways(read, end):
    assert read(ROWS + end).ids == [f"r{n}" for n in range(1, 7)]


def test_subtotals_are_no_documents_either(read):
    content = "region,n,text\nN,1,a b\nN,3,c d\nN Total,4,\nS,5,e f\nS,2,g h\nS Total,7,\nTotal,11,\n"
    assert read(content).texts == ["a b", "c d", "e f", "g h"]


@pytest.mark.parametrize(
    "row", ["Total;3;", "r7;2;Average", "r7;24;Total rubbish, never again", ";5;", "Average;4;\nr8;1;no"]
)
def test_a_row_that_only_looks_like_a_total_is_kept(read, row):
    assert len(read(ROWS + row).ids) == 7 + row.count("\n")


@pytest.mark.parametrize(
    "content",
    [
        "id,text,rating\n1,a nice hotel,5\n2,an awful room,1\n3,Average,1\n4,fine by me,4\n",
        "text,rating\na cold room,1\nan awful room,1\nTotal garbage,2\nfine by me,4\n",
        ",text,rating\n0,a nice hotel,5\n1,an awful room,1\n2,a cold room,1\n3,Very average,3\n",
        "id,verdict,rating,text\n1,Good,5,a nice hotel\n2,Good,5,a big room\n3,Average,3,\n4,Good,4,fine\n",
    ],
)
def test_a_sum_that_comes_out_by_chance_drops_no_review(read, content):
    assert len(read(content).ids) == 4


@pytest.mark.parametrize(
    ("cells", "language", "days"),
    [
        (["5 Mart 2024"], "tr", ["2024-03-05"]),
        (["5 MART 2024 14:30"], "tr", ["2024-03-05"]),
        (["9 set 2024", "1 ott 2024"], "it", ["2024-09-09", "2024-10-01"]),
        (["7. listopada 2024."], "hr", ["2024-10-07"]),
        (["7 listopada 2024"], "pl", ["2024-11-07"]),
        (["7 listopada 2024"] * 1200 + ["3 ožujka 2024"], "hr", ["2024-10-07"] * 1200 + ["2024-03-03"]),
        (["2024 m. kovo 5 d.", "2024 m. spalio 17 d. 10:30"], "lt", ["2024-03-05", "2024-10-17"]),
        (
            ["2024. gada 5. marts", "2024. gada 17. oktobrī", "2024. g. 1. maijā"],
            "lv",
            ["2024-03-05", "2024-10-17", "2024-05-01"],
        ),
    ],
)
def test_a_column_of_dates_has_one_language(read, cells, language, days):
    result = read(table(date=cells, sent=cells))
    assert (result.days, result.read_as.date_language, result.types["sent"].date_language) == (
        days,
        language,
        language,
    )


def test_a_month_that_two_languages_read_differently_names_the_option(read):
    content = table(date=["7 listopada 2024"])
    assert "set date_language=hr" in read(content).warnings
    told = read(content, date_language="hr")
    assert (told.days, told.warnings) == (["2024-10-07"], "")


@pytest.mark.parametrize(
    ("record", "day"),
    [
        ("PT J\nTI A title\nPY 2021\nEA DEC 2020\nER\n", "2021-01-01"),
        ("PT J\nTI A title\nPD MAR 5\nPY 2021\nEA DEC 2020\nER\n", "2021-03-05"),
        ("PT J\nTI A title\nEA DEC 2020\nER\n", "2020-12-01"),
        ("TY  - JOUR\nTI  - A title\nPY  - 2020/05/00\nER  - \n", "2020-05-01"),
        ("TY  - JOUR\nTI  - A title\nPY  - 2020/00/00\nER  - \n", "2020-01-01"),
        ("date,text\n2020/05/00,some words\n", "2020-05-01"),
    ],
)
def test_a_date_is_as_exact_as_it_is_written_and_borrows_from_no_other(read, record, day):
    assert read(record, "a.txt").days == [day]


def test_parquet_times_of_spark_do_not_overflow(read):
    moments = pa.array([datetime(9999, 12, 31), datetime(1500, 1, 2)], pa.timestamp("us"))
    parquet.write_table(
        pa.table({"text": ["a b", "c d"], "until": moments}),
        file := BytesIO(),
        use_deprecated_int96_timestamps=True,
    )
    assert [meta["until"] for meta in read(file.getvalue(), "a.parquet").metas] == [
        "9999-12-31T00:00:00",
        "1500-01-02T00:00:00",
    ]
