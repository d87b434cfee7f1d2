"""Finds the column of dates, and settles once how it is written."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from engine.readers.columns import column_names
from engine.readers.columns.dates import (
    DateReader,
    could_be_date,
    could_be_year_first,
    is_number,
    possible_orders,
)
from engine.readers.read_report import ColumnCells, ColumnSample, ReadReport

# How many cells are looked at, and the share that must be dates under a name that says so, or under another.
TRIED, NAMED_SHARE, UNNAMED_SHARE = 40, 0.5, 0.9
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_SHARED_ZONE_NAMES = {"IST": "India's time", "CST": "North America's Central time", "AST": "Atlantic time"}


def find_date_column(sample: ColumnSample, cells: ColumnCells, report: ReadReport) -> str | None:
    """The likeliest column of dates. One that is only named so is reported."""
    named = [
        name
        for name in sample
        if column_names.ends_in(re.sub(r"(?i)[ _]?(?:at|on|utc)$", "", name), column_names.DATE)
    ]
    # The first rows may be just those with no date.
    sample = sample | {name: _first_filled(cells(name)) for name in named[:3] if not sample[name]}
    found = [name for name, values in sample.items() if are_dates(values, name)]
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
    """Settles the order of day, month and year from the whole column, and reports what stays in doubt."""
    for zone, meaning in _SHARED_ZONE_NAMES.items():
        if any(zone in str(value).split() for value in sample[column]):
            report.warn(
                f"{zone} in {column!r} names several zones, and was read as {meaning}. For another, write "
                "its offset, such as +08:00."
            )
    if report.options.date_order:
        report.read_as.date_order = report.options.date_order
        return
    orders, example = possible_orders(cells(column))
    if orders != ["mdy"] and could_be_year_first(sample[column]):
        orders.append("ymd")
    if len(orders) > 1:
        choices = " or ".join(f"date_order={order} ({_ORDER_NAMES[order]})" for order in orders)
        report.doubt(
            "date_order",
            [*orders],
            f"Dates in {column!r}, such as {example}, can be read in several orders, so documents are left "
            f"undated. Read it again with {choices}.",
        )
    report.read_as.date_order = orders[0] if len(orders) == 1 else None


def _first_filled(values: Iterable[Any]) -> list[Any]:
    return [*islice((value for value in values if value not in (None, "")), TRIED)]


def _is_year(value: Any) -> bool:
    return is_number(value) and len(str(value)) == 4


def _is_named_date(name: str) -> bool:
    return not column_names.DATE.isdisjoint(column_names.words(name))
