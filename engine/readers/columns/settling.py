"""Settles each column's type from its census, its name, and what the user said."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from engine.errors import listed
from engine.readers.columns import column_names
from engine.readers.columns.census import ColumnCensus, take_census
from engine.readers.columns.column_types import ColumnType, DecimalMark
from engine.readers.columns.date_column import date_type, holds_dates
from engine.readers.columns.number_types import holds_numbers, likelier_decimal, number_type, own_decimal
from engine.readers.columns.numerals import parse_numeral, shortest
from engine.readers.read_options import OptionError, ReadAs, ReadOptions
from engine.readers.read_report import ColumnCells

# With fewer answers than this, values that don't repeat may still be groups.
FEW_ANSWERS = 20


def settle_types(
    census: Mapping[str, ColumnCensus], cells: ColumnCells, options: ReadOptions, found: ReadAs
) -> dict[str, ColumnType]:
    """The type of each column. `cells` is called only for columns of dates."""
    asked = options.column_types or {}
    check_columns(asked, census)
    proven = Counter(own_decimal(each) for name, each in census.items() if holds_numbers(name, each))
    # Spreadsheets part their cells with semicolons where the comma is the decimal mark.
    of_file: DecimalMark | None = "comma" if found.delimiter == ";" else None
    if proven["point"] or proven["comma"]:
        of_file = "point" if proven["point"] >= proven["comma"] else "comma"

    def settle(name: str, column: ColumnCensus, wish: ColumnType | None) -> ColumnType:
        if name == meta_name(found.date_column):
            is_undated = "date_order" in found.candidates
            order, language = found.date_order, found.date_language
            dated = ColumnType(kind="date", date_order=order, date_language=language)
            return _names(name, column) if is_undated else dated
        if wish.kind == "date" if wish else holds_dates(name, column):
            return date_type(name, column, cells, wish, options, found)
        if wish.is_numeric if wish else holds_numbers(name, column):
            return _numbers(name, column, wish, options.decimal, of_file)
        return ColumnType(kind=wish.kind) if wish else _names(name, column)

    return {name: settle(name, column, asked.get(name)) for name, column in census.items()}


def settle_stored_types(
    metadata: Callable[[], Iterable[list[dict[str, Any]]]],
    options: Mapping[str, Any],
    read_as: Mapping[str, Any],
) -> dict[str, dict[str, Any]]:
    """`settle_types` for a stored corpus, as JSON. `metadata` reads its documents' metadata in batches."""

    def cells(name: str) -> Iterator[Any]:
        return (meta.get(name) for metas in metadata() for meta in metas)

    found = ReadAs.model_construct(**read_as)
    types = settle_types(take_census(metadata()), cells, ReadOptions.model_validate(options), found)
    return {name: each.model_dump() for name, each in types.items()}


def correct_types(
    metadata: Callable[[], Iterable[list[dict[str, Any]]]],
    corrections: Mapping[str, ColumnType],
    options: Mapping[str, Any],
    read_as: Mapping[str, Any],
) -> dict[str, dict[str, Any]]:
    """The new types of some of a stored corpus's columns, completed from their cells.

    `metadata` need only hold these columns. `options` are those that the corpus was read with.
    """
    check_columns(corrections, read_as["column_types"])
    if (dated_by := meta_name(read_as.get("date_column"))) in corrections:
        raise OptionError(
            f"The documents' dates were stored from {dated_by!r}, so its type is fixed.",
            "Read the corpus again with date_column, date_order or date_language.",
        )
    return settle_stored_types(metadata, {**options, "column_types": corrections}, read_as)


def check_columns(asked: Iterable[str], columns: Mapping[str, Any]) -> None:
    """Refuses a type for a column that no document's metadata has."""
    if unknown := [name for name in asked if name not in columns]:
        raise OptionError(
            f"There is no column {unknown[0]!r:.100} beside the text and the id.",
            f"In column_types, name any of {listed(columns, 50)}.",
        )


def meta_name(column: str | None) -> str | None:
    """The key under which a column stands in a document's metadata."""
    return column and column.removeprefix("meta.")


def _numbers(
    name: str,
    census: ColumnCensus,
    asked: ColumnType | None,
    option: DecimalMark | None,
    of_file: DecimalMark | None,
) -> ColumnType:
    if asked and not census.numerals:
        raise OptionError(
            f"The column {name!r} holds no numbers.", "In column_types, give it another kind or leave it out."
        )
    decimal = (asked and asked.decimal) or own_decimal(census) or (option if census.marks else None)
    if decimal or not census.two_ways:
        return number_type(name, census, asked, decimal)
    decimal = likelier_decimal(census, of_file)
    settled = number_type(name, census, asked, decimal)
    numeral = parse_numeral(census.two_ways)
    assert numeral
    other: DecimalMark = "comma" if decimal == "point" else "point"
    taken, refused = (shortest(numeral.value(mark) or 0) for mark in (decimal, other))
    settled.warnings.insert(
        0,
        f"Numbers in {name!r} read two ways, and {census.two_ways.strip()} was taken as {taken}. "
        f"If it is {refused}, set decimal={other}.",
    )
    return settled


def _names(name: str, census: ColumnCensus) -> ColumnType:
    """Values that repeat name groups of documents, and those that hardly do name single things."""
    is_named = column_names.ends_in(name, column_names.ID) or bool(census.codes)
    is_identifier = census.hardly_repeats and (census.answers >= FEW_ANSWERS or is_named)
    return ColumnType(kind="identifier" if is_identifier else "category")
