"""Dates as people write them."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any

from engine.readers.columns import date_layouts
from engine.readers.columns.column_types import DateLanguage, DateOrder
from engine.readers.columns.date_layouts import DateLayout

LONGEST, YEARS = 80, range(1000, 2201)
# Learning a layout is slow, so a column that is mostly not dates keeps to those that it has.
MOST_LAYOUTS, MOST_FAILURES = 20_000, 500
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_WORDED = re.compile(r"[^\W\d_]{3}")
_ZEROES = str.maketrans("123456789", "0" * 9)


class DateReader:
    """Reads the cells of one column, and learns each way in which they are written once."""

    def __init__(self, order: DateOrder | None = None, language: DateLanguage | None = None) -> None:
        self._order: DateOrder = order or "dmy"
        self._language = language
        self._layouts: dict[str, DateLayout | None] = {}
        self._failures = 0

    def read(self, value: Any) -> datetime | None:
        """The moment that a cell names, in UTC without a zone; None if it names none."""
        text = _as_text(value)
        try:
            moment = _from_number(float(text)) if is_number(text) else self._from_text(text)
            return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment
        except (ValueError, OverflowError):
            return None

    def layout(self, text: str) -> DateLayout | None:
        """The layout of a text, which it shares with all that differ only in their figures."""
        # The figure of a quarter, as in Q3, is read as a word.
        shape = text if "Q" in text else text.translate(_ZEROES)
        if shape not in self._layouts:
            is_spent = len(self._layouts) >= MOST_LAYOUTS or self._failures >= MOST_FAILURES
            if is_spent or not date_layouts.could_be_date(text):
                return None
            layout = date_layouts.learn(text, self._language)
            self._layouts[shape] = layout and layout.in_order(self._order)
            self._failures += layout is None
        return self._layouts[shape]

    def _from_text(self, text: str) -> datetime | None:
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            moment = (layout := self.layout(text)) and layout.read(text)
            return moment if moment and moment.year in YEARS else None


def is_number(value: Any) -> bool:
    """Whether the value is a bare number, which is a date only if its column says so."""
    return bool(_NUMBER.fullmatch(str(value).strip()))


def could_be_date(value: Any) -> bool:
    """A quick test that no date fails."""
    return date_layouts.could_be_date(_as_text(value))


def possible_orders(values: Iterable[Any]) -> tuple[list[DateOrder], Any]:
    """The orders of day and month that fit, and a value that shows it.

    There is none if the order doesn't matter, and there are both if it can't be told.
    """
    day_first, month_first = DateReader("dmy"), DateReader("mdy")
    found: tuple[list[DateOrder], Any] = [], None
    for value in values:
        layout = day_first.layout(text := _as_text(value))
        if layout and layout.needs_order:
            dmy, mdy = day_first.read(text), month_first.read(text)
            if bool(dmy) != bool(mdy):
                return ["dmy" if dmy else "mdy"], value
            if dmy != mdy and len(found[0]) < 2:
                # Nobody writes the month first with dots.
                found = ["dmy"] if text[layout.parts["day"].stop] == "." else ["dmy", "mdy"], value
    return found


def count_wording(value: Any, counts: Counter[str]) -> None:
    """Counts a date that has a word, such as its month, with all that differ only in their figures."""
    if _WORDED.search(text := _as_text(value)):
        shape = text.translate(_ZEROES)
        if shape in counts or len(counts) < MOST_LAYOUTS:
            counts[shape] += 1


def could_be_year_first(values: list[Any]) -> bool:
    """Whether dates such as 24/03/15 do better with the year first: more are valid, or in fewer years."""
    day_first, year_first = (
        [moment.year for moment in map(reader.read, values) if moment]
        for reader in (DateReader("dmy"), DateReader("ymd"))
    )
    if len(year_first) < len(day_first):
        return False
    return len(day_first) < 0.9 * len(year_first) or len({*year_first}) < len({*day_first})


def _as_text(value: Any) -> str:
    if not isinstance(value, str):
        value = value.isoformat() if isinstance(value, date) else str(value)
    return text if len(text := value.strip()) <= LONGEST else ""


def _from_number(number: float) -> datetime | None:
    """A year, a spreadsheet's day number, 20240131, 20240131235959, or Unix time in s or ms."""
    if number.is_integer() and int(number) in YEARS:
        return datetime(int(number), 1, 1)
    if 20_000 <= number < 80_000:
        return datetime(1899, 12, 30) + timedelta(number)
    if 1000_01_01 <= number <= 2200_12_31:
        return datetime.fromisoformat(f"{int(number)}")
    if 1900_01_01e6 <= number <= 2200_12_31e6:
        return datetime.fromisoformat("{}T{:06}".format(*divmod(int(number), 10**6)))
    if 1e8 <= number < 5e9 or 1e11 <= number < 5e12:
        return datetime.fromtimestamp(number if number < 5e9 else number / 1000, UTC)
    return None
