"""A table as an Excel workbook, with a legend of the topics on a second sheet."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from app.cache.metadata import as_text
from store.problems import Problem

# Excel's own limits: the rows under a header, the UTF-16 units of a cell, exact integers and the first date.
MAX_ROWS, MAX_CELL_UNITS, MAX_INTEGER, FIRST_DATE = 1_048_575, 32_767, 10**15, datetime(1900, 3, 1)
# A larger workbook takes minutes to write, and as long to open.
MAX_CELLS = 30_000_000
CUT_MARK = " […]"
MIN_WIDTH, MAX_WIDTH = 10, 60
PIECE_BYTES = 1 << 20


def write(name: str, tables: Iterator[pa.Table], rows: int, legend: pa.Table) -> Iterator[bytes]:
    """The workbook of these tables, which have `rows` rows in all. Too large a one is refused at once."""
    first = next(tables)
    if rows > MAX_ROWS or rows * first.num_columns > MAX_CELLS:
        raise Problem(
            422,
            f"The table has {rows:,} rows of {first.num_columns:,} columns, and a workbook may have "
            f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells. Filter the documents, or use format=csv or parquet.",
        )
    return _file({name: chain([first], tables), "topics": [legend]})


def _file(sheets: dict[str, Iterable[pa.Table]]) -> Iterator[bytes]:
    """The file has no name, so nothing of it outlasts its download."""
    with TemporaryFile() as file:
        _write_book(file, sheets)
        file.seek(0)
        yield from iter(partial(file.read, PIECE_BYTES), b"")


def _write_book(file: IO[bytes], sheets: dict[str, Iterable[pa.Table]]) -> None:
    """Rows go to disk as they are written, so memory does not grow with the table."""
    with TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        try:
            for name, tables in sheets.items():
                sheet = Sheet(book, name)
                for table in tables:
                    sheet.append(table)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError that it wraps says whether the disk is full.
        finally:
            # XlsxWriter leaves its files open after an error, and they would keep their space.
            for path in Path(folder).iterdir():
                with suppress(OSError):
                    os.truncate(path, 0)


class Sheet:
    """A sheet with a fixed header row, in which text is always text and never a formula."""

    def __init__(self, book: Workbook, name: str) -> None:
        self._sheet, self._row = book.add_worksheet(name), 0
        self._header = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"})
        self._day = book.add_format({"num_format": "yyyy-mm-dd"})
        self._moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

    def append(self, table: pa.Table) -> None:
        """Write further rows."""
        if not self._row:
            self._start(table)
        for values in zip(*map(_cells, table.columns), strict=True):
            for column, value in enumerate(values):
                if value is not None:
                    self._write(column, value)
            self._row += 1
        self._sheet.autofilter(0, 0, self._row - 1, table.num_columns - 1)

    def _start(self, table: pa.Table) -> None:
        for column, (name, cells) in enumerate(zip(table.column_names, table.columns, strict=True)):
            longest = max((len(str(value)) for value in _cells(cells[:100])), default=0)
            width = max(longest, min(len(name) + 2, 2 * MIN_WIDTH), MIN_WIDTH)
            self._sheet.set_column(column, column, min(width + 1, MAX_WIDTH))
            self._sheet.write_string(0, column, _fitted(name), self._header)
        self._sheet.freeze_panes(1, 0)
        self._row = 1

    def _write(self, column: int, value: Any) -> None:
        kind = type(value)
        if kind is float or (kind is int and abs(value) < MAX_INTEGER):
            self._sheet.write_number(self._row, column, value)
        elif kind is bool:
            self._sheet.write_boolean(self._row, column, value)
        elif kind is datetime and value >= FIRST_DATE:
            style = self._day if value.time() == time.min else self._moment
            self._sheet.write_datetime(self._row, column, value, style)
        elif kind is datetime:
            self._sheet.write_string(self._row, column, str(value).removesuffix(" 00:00:00"))
        else:
            self._sheet.write_string(self._row, column, _fitted(as_text(value) or ""))


def _cells(column: pa.ChunkedArray) -> list[Any]:
    """Probabilities go by their shortest decimal form, so that 0.1 does not show as 0.100000001."""
    if column.type == pa.float32():
        column = pc.cast(column.cast(pa.string()), pa.float64())
    return column.to_pylist()


def _fitted(text: str) -> str:
    """The text, cut with a mark if it is more than a cell can hold."""
    if 2 * len(text) <= MAX_CELL_UNITS or len(units := text.encode("utf-16-le")) <= 2 * MAX_CELL_UNITS:
        return text
    return units[: 2 * (MAX_CELL_UNITS - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
