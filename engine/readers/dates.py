"""Dates as people write them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from dateutil import parser

from engine.readers.options import DateOrder

_YEAR_LAST = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?![\d.])")
_CLOCK = re.compile(r"(?i),? +(\d\d?):(\d\d)(?::(\d\d))? ?(?:([ap])m)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)(?:[-/.月](\d\d?)日?|月)?")
_SPELLED = re.compile(
    r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d\d|\d{4}[-/.]\d\d?[-/.]\d"
)
_RUSSIAN = re.compile(
    r"(?i)\b(?:(янв)|(фев)|(мар)|(апр)|(ма[йя])|(июн)|(июл)|(авг)|(сен)|(окт)|(ноя)|(дек))\w*\.?"
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# Where a date leaves the year out, dateutil takes it from here, which gives it away.
_NO_YEAR = datetime(4, 1, 1)


def parse(value: Any, order: DateOrder | None) -> datetime | None:
    """The moment that a cell names, in UTC without a zone; None if it names none."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    return _parse(text, order) if 4 <= len(text) <= 64 else None


def is_number(value: Any) -> bool:
    """Whether the value is a bare number, which is a date only if its column says so."""
    return bool(_NUMBER.fullmatch(str(value).strip()))


def possible_orders(values: Iterable[Any]) -> list[DateOrder]:
    """The orders of day and month that fit: none if it doesn't matter, both if it can't be told."""
    orders: list[DateOrder] = []
    for value in values:
        if match := _YEAR_LAST.match(str(value).strip()):
            first, second = int(match[1]), int(match[3])
            if (first > 12) != (second > 12):
                return ["dmy" if first > 12 else "mdy"]
            if first != second:
                # Nobody writes the month first with dots.
                orders = ["dmy"] if match[2] == "." else ["dmy", "mdy"]
    return orders


@lru_cache(maxsize=4096)
def _parse(text: str, order: DateOrder | None) -> datetime | None:
    try:
        moment = _from_number(float(text)) if is_number(text) else _from_text(text, order)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


def _from_number(number: float) -> datetime | None:
    """A year, a spreadsheet's day number, 20240131, or Unix time in seconds or milliseconds."""
    if 1000 <= number <= 2200 and number.is_integer():
        return datetime(int(number), 1, 1)
    if 20_000 <= number < 80_000:
        return datetime(1899, 12, 30) + timedelta(number)
    if 1000_01_01 <= number <= 2200_12_31:
        return datetime.strptime(str(int(number)), "%Y%m%d")
    if 1e8 <= number < 5e9 or 1e11 <= number < 5e12:
        return datetime.fromtimestamp(number if number < 5e9 else number / 1000, UTC)
    return None


def _from_text(text: str, order: DateOrder | None) -> datetime | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return datetime(int(match[1]), int(match[2]), int(match[3] or 1))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _RUSSIAN.sub(
            lambda month: _MONTHS[(month.lastindex or 0) - 1], re.sub(r"\s*г(?:ода|\.)?(?!\w)", "", text)
        )
    numeric = _YEAR_LAST.match(text)
    if numeric and int(numeric[3 if order == "dmy" else 1]) > 12:
        return None
    if numeric and len(numeric[4]) == 4 and (clock := _CLOCK.fullmatch(text, numeric.end())):
        return _from_figures(numeric, clock, order)
    if not (numeric or _SPELLED.search(text)):
        return None
    moment = parser.parse(
        text,
        default=_NO_YEAR,
        dayfirst=bool(numeric) and order == "dmy",
        tzinfos=lambda _, offset: offset or 0,
    )
    return None if moment.year == _NO_YEAR.year else moment


def _from_figures(numeric: re.Match[str], clock: re.Match[str], order: DateOrder | None) -> datetime:
    """What spreadsheets write, each cell different; dateutil is twenty times slower."""
    month, day = (numeric[3], numeric[1]) if order == "dmy" else (numeric[1], numeric[3])
    hour = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
    return datetime(int(numeric[4]), int(month), int(day), hour, int(clock[2]), int(clock[3] or 0))
