"""The calls into the libraries for binary formats, which the extractor's child process runs."""

from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

BATCH_ROWS, SAMPLE_ROWS = 128, 200


class SheetChoice(NamedTuple):
    """A workbook's sheets, those of them that were looked at and hold anything, and the one to read."""

    names: list[str]
    filled: list[str]
    chosen: str | None


def pdf_pages(path: Path) -> Iterator[str]:
    """The text of each page; none for a damaged one."""
    import pypdfium2

    with closing(pypdfium2.PdfDocument(path)) as document:
        for number in range(len(document)):
            text = ""
            with suppress(pypdfium2.PdfiumError), closing(document[number]) as page:
                text = page.get_textpage().get_text_bounded()
            # PDFium marks where it took away a hyphen and its line break.
            yield text.replace("\x02", "-\n").replace("\r\n", "\n")


def open_parquet(source: Any) -> Any:
    """A Parquet file to stream. Spark's INT96 times overflow as nanoseconds outside 1677 to 2262."""
    from pyarrow.parquet import ParquetFile

    return ParquetFile(source, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us")


def parquet_size(path: Path, enough: int) -> Iterator[int]:
    """The bytes in a Parquet file's cells, counted until they are more than enough."""
    size = 0
    for batch in parquet_batches(open_parquet(path)):
        size += batch.nbytes
        if size > enough:
            break
    yield size


def parquet_batches(parquet: Any) -> Iterator[Any]:
    """The rows of an open Parquet file, in types that Python has."""
    import pyarrow as pa

    schema = pa.schema(map(_plain_field, parquet.schema_arrow))
    return (batch.cast(schema, safe=False) for batch in parquet.iter_batches(BATCH_ROWS, use_threads=False))


def _plain_field(field: Any) -> Any:
    """The field with no categories and no nanoseconds, which Python's times can't hold, at any depth."""
    import pyarrow as pa

    kind = field.type
    match kind:
        case pa.TimestampType():
            kind = pa.timestamp("us", kind.tz)
        case pa.DurationType():
            kind = pa.duration("us")
        case pa.Time64Type():
            kind = pa.time64("us")
        case pa.DictionaryType():
            kind = kind.value_type
        case pa.StructType():
            kind = pa.struct(map(_plain_field, kind))
        case pa.MapType():
            kind = pa.map_(_plain_field(kind.key_field), _plain_field(kind.item_field))
        case pa.ListType() | pa.LargeListType() | pa.FixedSizeListType():
            kind = pa.large_list(_plain_field(kind.value_field))
    return field.with_type(kind)


def sheet_rows(path: Path, wanted: str | None) -> Iterator[SheetChoice | list[list]]:
    """The choice of the wanted sheet, or of the visible one with most text; then its rows, in batches."""
    from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

    with path.open("rb") as stream:
        workbook = CalamineWorkbook.from_filelike(stream)
    names = workbook.sheet_names
    visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]

    def load(name: str) -> Any:
        with suppress(MergedCellsNotSupported):
            return workbook.get_sheet_by_name(name, load_merged_cells=True), True
        return workbook.get_sheet_by_name(name, load_merged_cells=False), False

    candidates = [name for name in names if name == wanted] if wanted else visible or names
    sheets = {sheet: has_merges for sheet, has_merges in map(load, candidates) if sheet.height}
    best = max(sheets, key=_amount_of_text, default=None)
    yield SheetChoice(names, [sheet.name for sheet in sheets], best and best.name)
    rows = _rows(best, best.merged_cell_ranges if sheets[best] else []) if best else iter([])
    while batch := [*islice(rows, BATCH_ROWS)]:
        yield batch


def _amount_of_text(sheet: Any) -> float:
    rows = list(islice(sheet.iter_rows(), SAMPLE_ROWS))
    return sum(len(cell) for row in rows for cell in row if isinstance(cell, str)) * sheet.height / len(rows)


def _rows(sheet: Any, merged: list) -> Iterator[list]:
    """The rows. A cell that is merged downwards stands in each of its rows that holds anything else."""
    last_rows: dict[int, dict[int, int]] = {}
    for (top, left), (bottom, _) in merged:
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            last_rows.setdefault(top, {})[left - sheet.start[1]] = bottom
    carried: dict[int, tuple[Any, int]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        if row.count("") == len(row):
            yield []
            continue
        carried |= {column: (row[column], bottom) for column, bottom in last_rows.get(number, {}).items()}
        for column, (value, bottom) in carried.items():
            if number <= bottom:
                row[column] = value
        yield [cell if isinstance(cell, str) else _plain(cell) for cell in row]


def _plain(cell: object) -> object:
    """A cell as JSON can hold it. A workbook stores every number as a float."""
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return str(cell) if isinstance(cell, timedelta) else cell
