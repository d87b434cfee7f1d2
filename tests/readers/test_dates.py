"""Dates in any spelling, language and zone."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.readers.columns import date_layouts, dates


def dated(*values, name="date"):
    return f"{name};text\n" + "".join(f"{value};some words\n" for value in values)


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
        ("1. Februar 2024", "Mi., 31. Jan. 2024"),
        ("1er février 2024", "mercredi 31 janvier 2024"),
        ("1 de febrero de 2024", "31 de janeiro de 2024"),
        ("1 lutego 2024", "31 Ocak 2024"),
        ("2024년 2월 1일", "2024. 1. 31."),
        ("February 1st, 2024", "31-Jan-24"),
        ("Thu 01/02/2024", "Wed 31/01/2024"),
        ("٢٠٢٤/٠٢/٠١", "٢٠٢٤/٠١/٣١"),
        ("20240201103000", "20240131T103000"),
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


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("2024/03/31 8:00:00 PM GMT+8", "2024-03-31 12:00"),
        ("2024/03/31 9:00 PM EST", "2024-04-01 02:00"),
        ("2024/03/31 8:00:00 AM UTC-03:30", "2024-03-31 11:30"),
        ("2024/03/31 下午8:00:00 GMT+8", "2024-03-31 12:00"),
        ("2024. 3. 31 오전 12:30:00 GMT+9", "2024-03-30 15:30"),
        ("31/03/2024 8:00:00 p. m. CEST", "2024-03-31 18:00"),
        ("Sun Mar 31 2024 20:00:00 GMT+0800 (China Standard Time)", "2024-03-31 12:00"),
        ("31/Mar/2024:20:00:00 -0700", "2024-04-01 03:00"),
        ("2024-03-31 20:00:00.123 UTC", "2024-03-31 20:00"),
        ("2024-07-31 20:00 Europe/Berlin", "2024-07-31 18:00"),
        ("2024-07-31T20:00:00+02:00[Europe/Berlin]", "2024-07-31 18:00"),
        ("July 4, 2024 at 9:00pm ET", "2024-07-05 01:00"),
        ("24-02-2015 11.35", "2015-02-24 11:35"),
        ("24.02.2015 11.35.10", "2015-02-24 11:35:10"),
        ("24 02 2015 11:35", "2015-02-24 11:35"),
        ("24.02.2015 - 11:35", "2015-02-24 11:35"),
        ("11:35 24.02.15", "2015-02-24 11:35"),
        ("15. März 2024 um 9:05 Uhr", "2024-03-15 09:05"),
        ("24 février 2015 à 11h35", "2015-02-24 11:35"),
        ("2021 Mar", "2021-03-01"),
        ("03/2021", "2021-03-01"),
        ("Q3 2021", "2021-07-01"),
        ("31/12/99", "1999-12-31"),
        ("99/12/31", "1999-12-31"),
    ],
)
def test_the_moment_is_right_in_utc(read, written, utc):
    result = read(dated(written, name="created"))
    assert result.documents[0].date == datetime.fromisoformat(utc)


@pytest.mark.parametrize(
    "written", ["Mar 21", "10, 11, 12", "2 days ago", "Room 2021", "2001-2005", "1.2.3", "9:00 PM"]
)
def test_what_is_no_date_leaves_documents_undated_with_a_warning_under_a_dates_name(read, written):
    result = read(dated(written, name="created_at"))
    assert (result.days, "'created_at' is named like a date" in result.warnings) == ([None], True)
    assert "date" not in read(dated(written, name="created_by")).warnings


def test_a_short_year_that_may_come_first_is_not_guessed(read):
    content = dated("24/03/01", "24/03/15", "24/04/02")
    assert (read(content).days, read(content).read_as.candidates) == (
        [None] * 3,
        {"date_order": ["dmy", "ymd"]},
    )
    assert read(content, date_order="ymd").days[1] == "2024-03-15"
    assert read(dated("01/03/24", "15/03/24", "02/04/24")).days[1] == "2024-03-15"


def test_a_zone_name_with_several_meanings_is_reported(read):
    result = read(dated("2024-03-31 20:00 IST"))
    assert (result.documents[0].date, "India" in result.warnings) == (datetime(2024, 3, 31, 14, 30), True)


def test_dates_that_start_late_are_found(read):
    assert read(dated(*[""] * 1200, "2024-01-31")).days[-1] == "2024-01-31"


FORMATS = {
    "%d/%m/%Y %H:%M:%S": "dmy",
    "%m/%d/%y %I:%M:%S %p": "mdy",
    "%y.%m.%d %H:%M:%S": "ymd",
    "%Y/%m/%d %I:%M:%S%p": "dmy",
    "%a %b %d %H:%M:%S %Y": "mdy",
    "%A, %d %B %Y, %I:%M:%S %p": "mdy",
    "%d-%b-%y %H:%M:%S": "mdy",
}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)), max_size=4),
    st.sampled_from([*FORMATS]),
    st.integers(-11, 14),
)
def test_any_moment_comes_back(moments, format, hours):
    reader = dates.DateReader(FORMATS[format])
    for moment in moments:
        utc = moment.replace(microsecond=0) - timedelta(hours=hours)
        assert reader.read(f"{moment:{format}} GMT{hours:+}") == utc


@pytest.mark.parametrize(
    ("format", "most"), [("%d %B %Y %H:%M", 12), ("%Y %j %H %M x", 1), ("%Y no %a %b %p %B%d", 50)]
)
def test_the_library_is_asked_once_for_a_layout_and_not_without_end(monkeypatch, format, most):
    asked, learn = [], date_layouts.learn
    monkeypatch.setattr(date_layouts, "learn", lambda text, language: asked.append(text) or learn(text))
    monkeypatch.setattr(dates, "MOST_FAILURES", 50)
    reader = dates.DateReader()
    for hours in range(0, 50_000, 7):
        reader.read(f"{datetime(2020, 1, 1) + timedelta(hours=hours):{format}}")
    assert len(asked) == most
