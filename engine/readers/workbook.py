"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from datetime import date, time, timedelta
from functools import partial
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from engine.errors import InputError
from engine.readers import header
from engine.readers.errors import OptionError
from engine.readers.files import File
from engine.readers.source import Records, Report
from engine.readers.table import read_table


def read_workbook(file: File, report: Report) -> Records:
    """The records of one sheet."""
    try:
        with file.open() as stream:
            sheet = _choose_sheet(CalamineWorkbook.from_filelike(stream), file, report)
    except CalamineError as error:
        raise InputError(
            f"{file} can't be opened as a workbook ({error}). Save it as xlsx or CSV, without a password."
        ) from error
    report.read_as.sheet = sheet.name
    return read_table(file, lambda: _rows(sheet), report)


def _choose_sheet(workbook: CalamineWorkbook, file: File, report: Report) -> CalamineSheet:
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    names = report.read_as.sheets = workbook.sheet_names
    if wanted := report.options.sheet:
        if wanted not in names:
            raise OptionError(
                f"{file} has no sheet {wanted!r}.", f"Set sheet to one of {names}.", sheet=names
            )
        return load(wanted)
    visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = [sheet for sheet in map(load, visible or names) if sheet.height]
    if not sheets:
        raise InputError(f"Every sheet of {file} is empty. Upload a workbook that holds the documents.")
    best = max(sheets, key=_amount_of_text)
    if len(sheets) > 1:
        filled = [sheet.name for sheet in sheets]
        report.doubt(
            "sheet", filled, f"Of the sheets {filled}, only {best.name!r} was read. Set sheet for another."
        )
    return best


def _amount_of_text(sheet: CalamineSheet) -> float:
    rows = list(islice(sheet.iter_rows(), header.SAMPLE_ROWS))
    return sum(len(cell) for row in rows for cell in row if isinstance(cell, str)) * sheet.height / len(rows)


def _rows(sheet: CalamineSheet) -> Iterator[header.Row]:
    for row in sheet.iter_rows() if sheet.height else ():
        yield [cell if isinstance(cell, str) else _plain(cell) for cell in row] if header.extent(row) else []


def _plain(cell: object) -> object:
    """A cell as JSON can hold it. A workbook stores every number as a float."""
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return str(cell) if isinstance(cell, timedelta) else cell
