"""Turns the rows of a CSV file or a sheet into records."""

from collections.abc import Callable, Iterator
from itertools import islice

from engine.readers.errors import OptionError
from engine.readers.files import File
from engine.readers.header import SAMPLE_ROWS, Row, extent, find_header, has_familiar_name, subheader_rows
from engine.readers.source import Place, Record, Records, Report


def read_table(file: File, rows: Callable[[], Iterator[Row]], report: Report) -> Records:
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
    columns = _column_names(top if is_header else [""] * len(top))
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


def _column_names(header: Row) -> list[str]:
    """Unique names: a blank one becomes `column 3`, a repeated one `text (3)`."""
    columns: list[str] = []
    for number, cell in enumerate(header, 1):
        name = " ".join(str(cell).replace("\ufeff", "").split()) or f"column {number}"
        columns.append(f"{name} ({number})" if name in columns else name)
    return columns
