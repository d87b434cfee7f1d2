"""Turns the rows of a CSV file or a sheet into records, under the header that it finds among the first."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import islice
from statistics import median_low
from typing import Any, NamedTuple

from engine.readers.columns import column_names
from engine.readers.files import File
from engine.readers.read_options import OptionError
from engine.readers.read_report import Place, ReadReport, Record, Records

RowCells = list[Any]
SAMPLE_ROWS, TITLE_ROWS = 200, 12
_FIGURE = re.compile(r"[-+$€£]?\d[\d\s.,:/%TZ+-]*")


class HeaderEvidence(IntEnum):
    """Why a row may be the header, from the weakest reason to the strongest."""

    NONE = 0
    DIFFERS_FROM_CELLS = 1
    FAMILIAR_NAME = 2
    NAMES_TEXT_OR_ID = 3


class HeaderScore(NamedTuple):
    """Rows are compared by these terms, in this order."""

    evidence: HeaderEvidence
    cells: int
    data_follows: bool


def find_header(sample: list[RowCells], header_row: int | None) -> tuple[int, bool]:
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


def subheader_rows(rows: list[RowCells]) -> int:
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


def _has_import_ids(row: RowCells) -> bool:
    return all(str(cell).startswith('{"ImportId"') for cell in row[: extent(row)])


def _letters(cell: Any) -> str:
    """`Start Date` as `startdate`. A number or a short code gives the empty string."""
    name = "".join(str(cell).lower().split())
    return name if len(name) > 3 and name.isalpha() else ""


def _unnumbered(row: RowCells, below: list[RowCells]) -> RowCells:
    """The row, less its first cell if that is an id: `doc1` above `doc2` is not the name of a column."""
    stems = [re.sub(r"\d+", "0", str(cells[0])) for cells in (row, *below[:1])]
    return row[1:] if stems[1:] == stems[:1] and "0" in stems[0] else row


def _evidence(row: RowCells, differs: bool, is_on_top: bool) -> HeaderEvidence:
    if has_familiar_name(row, column_names.TEXT_ITSELF | column_names.ID_ITSELF):
        return HeaderEvidence.NAMES_TEXT_OR_ID
    if has_familiar_name(row) and (is_on_top or differs):
        return HeaderEvidence.FAMILIAR_NAME
    return HeaderEvidence.DIFFERS_FROM_CELLS if differs else HeaderEvidence.NONE


def extent(row: RowCells) -> int:
    """The number of cells up to the last one that is not blank."""
    count = len(row)
    while count and not str(row[count - 1]).strip():
        count -= 1
    return count


def has_familiar_name(row: RowCells, familiar: frozenset[str] = column_names.TEXT | column_names.ID) -> bool:
    """Whether the row could be a header, and names a text or id column."""
    cells = [str(cell).strip() for cell in row]
    return all(map(_could_be_name, cells)) and any(
        column_names.is_one_of(cell, familiar) or (" " not in cell and column_names.ends_in(cell, familiar))
        for cell in cells
    )


def _cells(row: RowCells) -> int:
    return sum(cell != "" for cell in row)


def _is_title(above: RowCells, row: RowCells) -> bool:
    """A title above a row is narrower than it, or blank, or starts with #."""
    return _cells(above) < _cells(row) or str(above[0]).startswith("# ")


def _differs_from_cells(row: RowCells, below: list[RowCells]) -> bool:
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


def _column(rows: list[RowCells], index: int) -> list[str]:
    return [str(row[index]).strip() for row in rows if index < len(row) and row[index] != ""]


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def _could_be_name(cell: str) -> bool:
    return len(cell) <= 120 and not cell.endswith((".", "!")) and not (len(cell) > 4 and _is_figure(cell))


def read_table(file: File, rows: Callable[[], Iterator[RowCells]], report: ReadReport) -> Records:
    """The records of the rows below the header. Rows are numbered from 1, as a spreadsheet shows them."""
    sample = []
    for row in islice(rows(), SAMPLE_ROWS + (report.options.header_row or 0)):
        report.limits.check("columns", len(row), file)
        sample.append(row)
    first, is_header = find_header(sample, report.options.header_row)
    report.read_as.header_row = first + 1 if is_header else 0
    if title := " ".join(str(cell) for row in sample[:first] for cell in row if cell).strip():
        report.warn(
            f"What stands above row {first + 1} of {file} was taken for a title and left out: "
            f"{title[:100]!r}. If it is data, set header_row."
        )
    top = sample[first] if sample else []
    start = first + 1 + subheader_rows(sample[first:]) if is_header else first
    if start > first + 1:
        report.warn(
            f"The header of {file} goes on to row {start}, as in a survey's export. "
            f"Row {first + 1} names the columns."
        )
    columns = _unique_names(top if is_header else [""] * len(top))
    needed = extent(top) if is_header else len(top)
    if is_header and needed == 1 and not has_familiar_name(top) and not report.options.header_row:
        report.warn(
            f"{columns[0]!r} in {file} was taken for a header. If it is a document, set header_row=0."
        )

    def records() -> Iterator[Record]:
        for number, row in islice(enumerate(rows(), 1), start, None):
            place = Place(file, "row", number)
            # A line of only "" is how a table of one column says "empty" rather than "blank".
            if not extent(row) and (len(columns), row) != (1, [""]):
                yield place, None
            elif len(row) < needed or extent(row) > len(columns):
                raise OptionError(
                    f"Row {number} of {file} has {len(row)} cells, but row {first + 1} has {len(columns)}.",
                    "Quote cells that hold the delimiter or a line break, or set delimiter or header_row. "
                    "If the file is no table, set format=lines.",
                    delimiter=[],
                    header_row=[],
                    format=["lines"],
                )
            elif is_header and needed > 1 and row == top:
                report.warn(f"The header of {file} comes again further down, and was passed over.")
            else:
                cells = enumerate(zip(columns, row, strict=False))
                yield place, {name: cell for index, (name, cell) in cells if index < needed or cell != ""}

    return records


def _unique_names(header: RowCells) -> list[str]:
    """The columns' names: a blank one becomes `column 3`, a repeated one `text (3)`."""
    columns: list[str] = []
    for number, cell in enumerate(header, 1):
        name = " ".join(str(cell).replace("\ufeff", "").split()) or f"column {number}"
        columns.append(f"{name} ({number})" if name in columns else name)
    return columns
