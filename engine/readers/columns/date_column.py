"""Finds the columns of dates, and settles once how each is written."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from engine.readers.columns import column_names
from engine.readers.columns.census import ColumnCensus, is_no_answer
from engine.readers.columns.column_types import ColumnType, DateLanguage, DateOrder
from engine.readers.columns.date_languages import fitting_languages
from engine.readers.columns.dates import (
    DateReader,
    could_be_date,
    could_be_year_first,
    count_wording,
    is_number,
    possible_orders,
)
from engine.readers.read_options import OptionError, ReadAs, ReadOptions
from engine.readers.read_report import ColumnCells, ColumnSample, ReadReport

# How many cells are looked at, and the share that must be dates under a name that says so, or under another.
TRIED, NAMED_SHARE, UNNAMED_SHARE = 40, 0.5, 0.9
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_SHARED_ZONE_NAMES = {"IST": "India's time", "CST": "North America's Central time", "AST": "Atlantic time"}


class DateConventions(NamedTuple):
    """The orders and the languages that fit a whole column. `example` is a date that the order matters to."""

    orders: list[DateOrder]
    languages: list[DateLanguage]
    example: Any

    def order_doubt(self, column: str) -> str:
        return f"Dates in {column!r}, such as {self.example}, can be read in several orders"

    def order_choices(self) -> str:
        return " or ".join(f"date_order={order} ({_ORDER_NAMES[order]})" for order in self.orders)

    def language_doubt(self, column: str) -> str:
        first, *others = self.languages
        return (
            f"The months in {column!r} fit several languages, and were read in {first!r}. "
            f"If they are in another, set date_language={' or '.join(others)}."
        )


def find_date_column(sample: ColumnSample, cells: ColumnCells, report: ReadReport) -> str | None:
    """The likeliest column of dates. One that is only named so is reported."""
    asked = report.options.column_types or {}
    kinds = {name: asked[key].kind for name in sample if (key := name.removeprefix("meta.")) in asked}
    sample = {name: values for name, values in sample.items() if kinds.get(name, "date") == "date"}
    named = [
        name
        for name in sample
        if column_names.ends_in(re.sub(r"(?i)[ _]?(?:at|on|utc)$", "", name), column_names.DATE)
    ]
    # The first rows may be just those with no date.
    sample = sample | {name: _first_filled(cells(name)) for name in named[:3] if not sample[name]}
    found = [name for name, values in sample.items() if are_dates(values, "date" if name in kinds else name)]
    found.sort(key=lambda name: (_is_year(sample[name][0]), not _is_named_date(name)))
    if len(found) > 1 and not _is_year(sample[found[1]][0]):
        warning = f"Dates come from {found[0]!r}, but {' and '.join(map(repr, found[1:]))} can give them too."
        report.doubt("date_column", found, f"{warning} Set date_column to choose.")
    if not found and (unread := next((name for name in named if sample[name]), None)):
        report.warn(
            f"{unread!r} is named like a date, but values such as {sample[unread][0]!r:.80} can't be read as "
            "dates, so documents are left undated. Write them as 2024-01-31 to see trends."
        )
    return found[0] if found else None


def are_dates(values: list[Any], name: str) -> bool:
    """Whether enough of a column's first cells are dates."""
    values, named = values[:TRIED], _is_named_date(name)
    likely = [
        value
        for value in values
        if not isinstance(value, list | dict) and could_be_date(value) and (named or not is_number(value))
    ]
    spare = len(likely) - (NAMED_SHARE if named else UNNAMED_SHARE) * len(values)
    readers = DateReader("dmy"), DateReader("mdy"), DateReader("ymd")
    for value in likely:
        if spare < 0:
            break
        spare -= not any(reader.read(value) for reader in readers)
    return bool(likely) and spare >= 0


def settle_dates(column: str, sample: ColumnSample, cells: ColumnCells, report: ReadReport) -> None:
    """Settles how the documents' own dates are written, and reports what stays in doubt."""
    for zone, meaning in _SHARED_ZONE_NAMES.items():
        if any(zone in str(value).split() for value in sample[column]):
            report.warn(
                f"{zone} in {column!r} names several zones, and was read as {meaning}. For another, write "
                "its offset, such as +08:00."
            )
    options, found = report.options, report.read_as
    asked = (options.column_types or {}).get(column.removeprefix("meta."), ColumnType(kind="date"))
    if asked.kind != "date":
        raise OptionError(
            f"The date column {column!r} can't be a {asked.kind}.", "Set date_column to another, or to none."
        )
    order, language = asked.date_order or options.date_order, asked.date_language or options.date_language
    fitting = _conventions(cells(column), sample[column])
    orders = [order] if order else fitting.orders
    if len(orders) > 1:
        report.doubt(
            "date_order",
            [*orders],
            f"{fitting.order_doubt(column)}, so documents are left undated. "
            f"Read it again with {fitting.order_choices()}.",
        )
    if len(fitting.languages) > 1 and not language:
        report.doubt("date_language", [*fitting.languages], fitting.language_doubt(column))
    found.date_order = orders[0] if len(orders) == 1 else None
    found.date_language = language or next(iter(fitting.languages), None)


def holds_dates(name: str, census: ColumnCensus) -> bool:
    """Whether a further column is one of dates. Bare numbers are dates only if the name ends in saying so."""
    values = _spread(census)
    is_named = column_names.ends_in(name, column_names.DATE) or not any(map(is_number, values))
    share = NAMED_SHARE if _is_named_date(name) and not census.numerals else UNNAMED_SHARE
    return census.date_like >= share * census.answers and are_dates(values, name if is_named else "")


def date_type(
    name: str,
    census: ColumnCensus,
    cells: ColumnCells,
    asked: ColumnType | None,
    options: ReadOptions,
    found: ReadAs,
) -> ColumnType:
    """The type of a further column of dates. If its cells leave the order open, the date column's holds."""
    if asked and not are_dates(_spread(census), "date"):
        raise OptionError(
            f"The column {name!r} holds no dates.", "In column_types, give it another kind or leave it out."
        )
    fitting = _conventions(census.cells if census.is_complete else cells(name), _spread(census))
    order = (asked and asked.date_order) or (fitting.orders[0] if len(fitting.orders) == 1 else None)
    if fitting.orders and not (order := order or options.date_order or found.date_order):
        if asked:
            raise OptionError(f"{fitting.order_doubt(name)}.", f"Give the column {fitting.order_choices()}.")
        warning = f"{fitting.order_doubt(name)}, so they stay text. Set {fitting.order_choices()}."
        return ColumnType(kind="category", warnings=[warning])
    language = (asked and asked.date_language) or options.date_language
    return ColumnType(
        kind="date",
        date_order=order,
        date_language=language or next(iter(fitting.languages), None),
        warnings=[fitting.language_doubt(name)] if len(fitting.languages) > 1 and not language else [],
    )


def _conventions(cells: Iterable[Any], sample: list[Any]) -> DateConventions:
    """Reads the column until a date in figures settles the order, or to its end if it has words too."""
    worded: Counter[str] = Counter()

    def counted() -> Iterator[Any]:
        for cell in cells:
            count_wording(cell, worded)
            yield cell

    stream = counted()
    orders, example = possible_orders(stream)
    if worded:
        deque(stream, 0)
    if orders != ["mdy"] and could_be_year_first(sample):
        orders.append("ymd")
    return DateConventions(orders, fitting_languages(worded), example)


def _spread(census: ColumnCensus) -> list[Any]:
    """A few of a column's distinct cells."""
    values = [cell for cell in census.cells if not is_no_answer(str(cell))]
    return values[:: 1 + len(values) // TRIED]


def _first_filled(values: Iterable[Any]) -> list[Any]:
    return [*islice((value for value in values if value not in (None, "")), TRIED)]


def _is_year(value: Any) -> bool:
    return is_number(value) and len(str(value)) == 4


def _is_named_date(name: str) -> bool:
    return not column_names.DATE.isdisjoint(column_names.words(name))
