"""Finds a table's header among its first rows."""

import re
from enum import IntEnum
from statistics import median_low
from typing import Any, NamedTuple

from engine.readers import names
from engine.readers.errors import OptionError

Row = list[Any]
SAMPLE_ROWS, TITLE_ROWS = 200, 12
_FIGURE = re.compile(r"[-+$€£]?\d[\d\s.,:/%TZ+-]*")


class Evidence(IntEnum):
    """Why a row may be the header, from the weakest reason to the strongest."""

    NONE = 0
    DIFFERS_FROM_CELLS = 1
    FAMILIAR_NAME = 2
    NAMES_TEXT_OR_ID = 3


class HeaderScore(NamedTuple):
    """Rows are compared by these terms, in this order."""

    evidence: Evidence
    cells: int
    data_follows: bool


def find_header(sample: list[Row], header_row: int | None) -> tuple[int, bool]:
    """The index of the table's first row, and whether that is a header."""
    filled = [index for index, row in enumerate(sample) if extent(row)]
    if header_row and header_row - 1 not in filled:
        raise OptionError(
            f"Row {header_row} is blank or missing.",
            "Set header_row to another; rows count from 1.",
            header_row=[],
        )
    if header_row is not None or not filled:
        return (header_row - 1, True) if header_row else (min(filled, default=0), False)
    width = median_low(extent(sample[index]) for index in filled[len(filled) // 2 :])
    first_full = next(index for index in filled if extent(sample[index]) >= width)

    def score(index: int) -> HeaderScore:
        below = [sample[other] for other in filled if other > index]
        differs = index >= first_full and _differs_from_cells(sample[index], below)
        evidence = _evidence(sample[index], differs, is_on_top=index <= first_full)
        return HeaderScore(evidence, _cells(sample[index]), index + 1 in filled)

    candidates = [
        index
        for index in filled
        if extent(sample[index]) >= min(width, 2)
        and (index <= first_full or (index < TITLE_ROWS and _is_title(sample[index - 1], sample[index])))
    ]
    best = max(candidates, key=score)
    return (best, True) if score(best).evidence else (first_full, False)


def _evidence(row: Row, differs: bool, is_on_top: bool) -> Evidence:
    if has_familiar_name(row, names.TEXT_ITSELF | names.ID_ITSELF):
        return Evidence.NAMES_TEXT_OR_ID
    if has_familiar_name(row) and (is_on_top or differs):
        return Evidence.FAMILIAR_NAME
    return Evidence.DIFFERS_FROM_CELLS if differs else Evidence.NONE


def extent(row: Row) -> int:
    """The number of cells up to the last one that is not blank."""
    count = len(row)
    while count and not str(row[count - 1]).strip():
        count -= 1
    return count


def has_familiar_name(row: Row, familiar: frozenset[str] = names.TEXT | names.ID) -> bool:
    """Whether the row could be a header, and names a text or id column."""
    cells = [str(cell).strip() for cell in row]
    return all(map(_could_be_name, cells)) and any(
        names.is_one_of(cell, familiar) or (" " not in cell and names.ends_in(cell, familiar))
        for cell in cells
    )


def _cells(row: Row) -> int:
    return sum(cell != "" for cell in row)


def _is_title(above: Row, row: Row) -> bool:
    """A title above a row is narrower than it, or blank, or starts with #."""
    return _cells(above) < _cells(row) or str(above[0]).startswith("# ")


def _differs_from_cells(row: Row, below: list[Row]) -> bool:
    """Whether the row has words over figures, a question over answers, or a short name over long texts."""
    columns = [(str(cell).strip(), _column(below, index)) for index, cell in enumerate(row)]
    columns = [(cell, others) for cell, others in columns if cell and others]
    figures = [cell for cell, others in columns if sum(map(_is_figure, others)) > 0.8 * len(others)]
    if figures:
        return sum(map(_is_figure, figures)) < len(figures) / 2
    if not columns or any(cell in others for cell, others in columns):
        return False
    cell, others = max(columns, key=lambda column: sum(map(len, column[1])))
    if len(row) > 1 and cell.endswith("?") and not any(other.endswith("?") for other in others):
        return True
    return _could_be_name(cell) and len(cell.split()) <= 3 and 2 * len(cell) < median_low(map(len, others))


def _column(rows: list[Row], index: int) -> list[str]:
    return [str(row[index]).strip() for row in rows if index < len(row) and row[index] != ""]


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def _could_be_name(cell: str) -> bool:
    return len(cell) <= 120 and not cell.endswith((".", "!")) and not (len(cell) > 4 and _is_figure(cell))
