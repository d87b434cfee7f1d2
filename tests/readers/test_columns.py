"""Finding the text, id and date columns."""

from datetime import datetime

import pytest

from engine.errors import InputError

TWO_TEXTS = """pros,cons
the battery lasts for days,the screen is much too dim outside
very light,it gets hot at once
"""


def dated(*values, name="date"):
    return f"{name};text\n" + "".join(f"{value};some words\n" for value in values)


def test_two_possible_texts_are_both_named(read):
    result = read(TWO_TEXTS)
    assert result.read_as.candidates == {"text_column": ["cons", "pros"]}
    assert "'cons'" in result.warnings
    assert "'pros'" in result.warnings


def test_the_text_column_can_be_chosen_or_joined_to_a_title(read):
    assert read(TWO_TEXTS, text_column="PROS").texts[1] == "very light"
    assert read(TWO_TEXTS, title_column="pros").texts[1] == "very light\n\nit gets hot at once"
    with pytest.raises(InputError, match=r"no column 'body'.*\['pros', 'cons'\]"):
        read(TWO_TEXTS, text_column="body")


def test_addresses_and_repeated_labels_are_not_the_text(read):
    rows = [
        f"https://shop.example/a/long/path/{n},Home and Garden Tools,good value {'x' * n}"
        for n in range(1, 20)
    ]
    result = read("\n".join(["link,shelf,said", *rows]))
    assert (result.read_as.text_column, result.read_as.candidates) == ("said", {})


def test_a_table_of_labels_only_is_read_with_a_warning(read):
    assert "Is a column missing?" in read("id,section\n1,money\n2,music\n").warnings


def test_a_repeated_id_is_an_error_unless_ids_are_switched_off(read):
    content = "id,text\nё/1,one\n7,two\nё/1,three\n"
    with pytest.raises(InputError, match=r"'ё/1' in row 4 of a\.csv is already that of document 1"):
        read(content)
    assert read(content, id_column="none").ids == ["1", "2", "3"]


def test_a_column_that_only_ends_in_id_must_be_unique_throughout(read):
    rows = [f"u{n % 1100},r{n},some words" for n in range(1200)]
    assert read("\n".join(["userId,review_id,text", *rows])).read_as.id_column == "review_id"


@pytest.mark.parametrize(
    "values",
    [
        ("2024-02-01", "2024-01-31"),
        ("2024-02-01T10:00:00Z", "2024-02-01T01:00:00+03:00"),
        ("01/02/2024", "31/01/2024"),
        ("2/1/24 9:30 PM", "1/31/24 9:30 AM"),
        ("01.02.2024", "31.01.2024 12:00"),
        ("2024/02/01", "2024/1/31 08:00"),
        ("1 Feb 2024", "January 31, 2024"),
        ("Thu, 01 Feb 2024 10:00:00 GMT", "Wed Jan 31 10:00:00 +0000 2024"),
        ("1 февраля 2024 г.", "31 января 2024"),
        ("2024年2月1日", "2024年1月31日"),
        ("20240201", "20240131"),
        ("45323", "45322"),
        ("1706781600", "1706695200000"),
    ],
)
def test_dates_are_read_as_people_write_them(read, values):
    result = read(dated(*values))
    assert (result.days, result.warnings) == (["2024-02-01", "2024-01-31"], "")
    assert [meta["date"] for meta in result.metas] == [*values]


def test_a_date_that_reads_two_ways_is_not_guessed(read):
    content = dated("01/02/2024", "03/04/2024")
    result = read(content)
    assert (result.days, result.read_as.candidates) == ([None, None], {"date_order": ["dmy", "mdy"]})
    assert "01/02/2024" in result.warnings
    assert read(content, date_order="mdy").days == ["2024-01-02", "2024-03-04"]


@pytest.mark.parametrize(
    ("clock", "hour"), [("0:05", 0), ("12:05:00 AM", 0), ("12:05 pm", 12), ("9:05 PM", 21), ("9:05 +0200", 7)]
)
def test_the_time_of_day_is_kept(read, clock, hour):
    assert read(dated(f"1/31/2024 {clock}")).documents[0].date == datetime(2024, 1, 31, hour, 5)


def test_a_late_row_settles_the_order_of_all_dates(read):
    assert read(dated(*["01/02/2024"] * 1500, "13/02/2024")).documents[0].date == datetime(2024, 2, 1)


def test_a_bad_date_is_reported_and_its_document_kept(read):
    result = read(dated("31/01/2024", "", "soon", "01/31/2024", "01/02/2024"))
    assert result.days == ["2024-01-31", None, None, None, "2024-02-01"]
    assert "undated (2, the first in row 4 of a.csv)" in result.warnings


def test_numbers_are_dates_only_under_a_name_that_says_so(read):
    assert read(dated(1999, 2005, name="price")).days == [None, None]
    assert read(dated(1999, 2005, name="year")).days == ["1999-01-01", "2005-01-01"]


def test_two_date_columns_are_both_named(read):
    result = read("shipped,created_at,text\n2024-03-01,2024-01-31,some words\n")
    assert (result.days, result.read_as.candidates) == (
        ["2024-01-31"],
        {"date_column": ["created_at", "shipped"]},
    )
