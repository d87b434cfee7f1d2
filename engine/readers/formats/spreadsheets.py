"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from engine.errors import InputError
from engine.readers.files import File
from engine.readers.formats.extraction import SheetChoice, sheet_rows
from engine.readers.formats.extractor import Extractor, Unreadable
from engine.readers.formats.table_rows import RowCells, read_table
from engine.readers.read_options import OptionError
from engine.readers.read_report import ReadReport, Records


def read_workbook(file: File, report: ReadReport, extractor: Extractor) -> Records:
    """The records of one sheet."""
    extracted = partial(extractor.extract, sheet_rows, file, report.options.sheet)
    try:
        _report_sheet(next(extracted()), file, report)
    except Unreadable as error:
        raise InputError(
            f"{file} can't be opened as a workbook ({error}). Save it as xlsx or CSV, without a password, "
            "and delete stray cells far below or beside the table."
        ) from error

    def rows() -> Iterator[RowCells]:
        return chain.from_iterable(islice(extracted(), 1, None))

    return read_table(file, rows, report)


def _report_sheet(sheets: SheetChoice, file: File, report: ReadReport) -> None:
    report.read_as.sheets, report.read_as.sheet = sheets.names, sheets.chosen
    if (wanted := report.options.sheet) and not sheets.chosen:
        cause = (
            f"The sheet {wanted!r} of {file} is empty."
            if wanted in sheets.names
            else f"{file} has no sheet {wanted!r}."
        )
        raise OptionError(cause, f"Set sheet to one of {sheets.names}.", sheet=sheets.names)
    if not sheets.chosen:
        raise InputError(f"Every sheet of {file} is empty. Upload a workbook that holds the documents.")
    if len(sheets.filled) > 1:
        warning = f"Of the sheets {sheets.filled}, only {sheets.chosen!r} was read. Set sheet for another."
        report.doubt("sheet", sheets.filled, warning)
