"""Finds a table's header among its first rows, and turns rows into records."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from statistics import median_low
from typing import Any

from engine.errors import InputError
from engine.text.readers import names
from engine.text.readers.files import File
from engine.text.readers.source import Place, Record, Records, Report

Row = list[Any]
SAMPLE_ROWS, TITLE_ROWS = 200, 12
_FIGURE = re.compile(r"[-+$€£]?\d[\d\s.,:/%TZ+-]*")


def table(file: File, rows: Callable[[], Iterator[Row]], report: Report, padded: bool) -> Records:
    """The records of the rows, which are numbered from 1. `padded` rows can't be too short or too long."""
    sample = list(islice(rows(), SAMPLE_ROWS + (report.options.header_row or 0)))
    first, is_header = _first_row(sample, report.options.header_row)
    report.read_as.header_row = first + 1 if is_header else 0
    if above := [str(cell) for row in sample[:first] for cell in row if cell != ""]:
        report.warn(
            f"What stands above row {first + 1} of {file} was taken for a title and left out: "
            f"{' '.join(above)[:100]!r}. If it is data, set header_row."
        )
    header = sample[first] if first < len(sample) else []
    report.limits.check("columns", len(header), file)
    columns = _column_names(header if is_header else [""] * len(header))
    needed = extent(header) if is_header else len(header)

    def records() -> Iterator[Record]:
        for number, row in islice(enumerate(rows(), 1), first + is_header, None):
            place = Place(file, "row", number)
            if not extent(row) and not (len(columns) == 1 and row == [""] and not padded):
                yield place, None
            elif len(row) < needed or (len(row) > len(columns) and extent(row) > len(columns)):
                raise InputError(
                    f"{place} has {len(row)} cells, but row {first + 1} has {len(columns)}. Quote cells that "
                    "hold the delimiter or a line break, or set delimiter, quoting or header_row."
                )
            elif is_header and row == header:
                report.warn(f"The header of {file} comes again further down; it was not read as a document.")
            else:
                cells = enumerate(zip(columns, row, strict=False))
                yield place, {name: cell for index, (name, cell) in cells if index < needed or cell != ""}

    return records


def extent(row: Row) -> int:
    """The number of cells up to the last one that is not blank."""
    count = len(row)
    while count and not str(row[count - 1]).strip():
        count -= 1
    return count


def has_familiar_name(row: Row) -> bool:
    """Whether the row could be a header, and names a text or id column."""
    return all(map(_could_be_name, row)) and any(names.is_familiar(str(cell)) for cell in row)


def _first_row(sample: list[Row], header_row: int | None) -> tuple[int, bool]:
    """The index of the table's first row, and whether that is a header."""
    filled = [index for index, row in enumerate(sample) if extent(row)]
    if header_row and header_row - 1 not in filled:
        raise InputError(f"header_row is {header_row}, but that row is blank or missing. Rows count from 1.")
    if header_row is not None or not filled:
        return (header_row - 1, True) if header_row else (min(filled, default=0), False)
    usual = median_low(extent(sample[index]) for index in filled[len(filled) // 2 :])
    wide = [index for index in filled if extent(sample[index]) >= min(usual, 2)]
    first = next(index for index in wide if extent(sample[index]) >= usual)
    # Titles are narrower than the table, or a blank row sets them apart.
    starts = [index for index in wide if index <= first or (index < TITLE_ROWS and index - 1 not in filled)]
    if named := [index for index in starts if has_familiar_name(sample[index])]:
        return max(named, key=lambda index: (extent(sample[index]), index)), True
    return first, _is_header(sample[first], [sample[index] for index in filled if index > first])


def _is_header(row: Row, below: list[Row]) -> bool:
    """A header differs in kind from the cells under it."""
    columns = [
        (
            str(cell).strip(),
            [str(other[index]).strip() for other in below if other[index:] and other[index] != ""],
        )
        for index, cell in enumerate(row)
    ]
    columns = [(cell, others) for cell, others in columns if cell and others]
    figures = [cell for cell, others in columns if sum(map(_is_figure, others)) > 0.8 * len(others)]
    if figures:
        return not all(map(_is_figure, figures))
    if not columns or any(cell in others for cell, others in columns):
        return False
    cell, others = max(columns, key=lambda column: sum(map(len, column[1])))
    if len(row) > 1 and cell.endswith("?") and not any(other.endswith("?") for other in others):
        return True
    return _could_be_name(cell) and len(cell.split()) <= 3 and 2 * len(cell) < median_low(map(len, others))


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def _could_be_name(cell: object) -> bool:
    text = str(cell).strip()
    return len(text) <= 120 and not text.endswith((".", "!")) and not (len(text) > 4 and _is_figure(text))


def _column_names(header: Row) -> list[str]:
    """Unique names: a blank one becomes `column 3`, a repeated one `text (3)`."""
    columns: list[str] = []
    for number, cell in enumerate(header, 1):
        name = " ".join(str(cell).replace("\ufeff", "").split()) or f"column {number}"
        columns.append(f"{name} ({number})" if name in columns else name)
    return columns
