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
    if imports := next((index for index in filled[2:TITLE_ROWS] if _has_import_ids(sample[index])), None):
        return filled[filled.index(imports) - 2], True
    width = median_low(extent(sample[index]) for index in filled[len(filled) // 2 :])
    first_full = next(index for index in filled if extent(sample[index]) >= width)

    def score(index: int) -> HeaderScore:
        below = [sample[other] for other in filled if other > index]
        differs = index >= first_full and _differs_from_cells(sample[index], below)
        evidence = _evidence(_unnumbered(sample[index], below), differs, is_on_top=index <= first_full)
        return HeaderScore(evidence, _cells(sample[index]), index + 1 in filled)

    candidates = [
        index
        for index in filled
        if extent(sample[index]) >= min(width, 2)
        and (index <= first_full or (index < TITLE_ROWS and _is_title(sample[index - 1], sample[index])))
    ]
    best = max(candidates, key=score)
    return (best, True) if score(best).evidence else (first_full, False)


def subheader_rows(rows: list[Row]) -> int:
    """How many rows below the header, which is the first of these, still describe the columns.

    Qualtrics adds its questions, and in CSV its import ids. SurveyMonkey adds the kinds of answer.
    """
    filled = [index for index, row in enumerate(rows[:TITLE_ROWS]) if extent(row)][1:3]
    if imports := [index for index in filled if _has_import_ids(rows[index])]:
        return imports[0]
    below = rows[filled[0]] if filled else []
    pairs = zip(map(_letters, rows[0]), map(_letters, below), strict=False)
    restated = sum(name == cell for name, cell in pairs if name)
    return filled[0] if "Open-Ended Response" in below or (restated > 1 and below != rows[0]) else 0


def _has_import_ids(row: Row) -> bool:
    return all(str(cell).startswith('{"ImportId"') for cell in row[: extent(row)])


def _letters(cell: Any) -> str:
    """A name such as `Start Date` without its spaces and case; nothing for a figure, or for a short code."""
    name = "".join(str(cell).lower().split())
    return name if len(name) > 3 and name.isalpha() else ""


def _unnumbered(row: Row, below: list[Row]) -> Row:
    """The row without a first cell such as `doc1` over `doc2`, which is an id and names no column."""
    stems = [re.sub(r"\d+", "0", str(cells[0])) for cells in (row, *below[:1])]
    return row[1:] if stems[1:] == stems[:1] and "0" in stems[0] else row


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
