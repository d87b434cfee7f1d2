"""Tables as Parquet or CSV, written a batch at a time."""

import codecs
import io
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from app.loaded.columns import as_text

Format = Literal["csv", "parquet", "xlsx"]

MEDIA_TYPES = {
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
NUMBER = r"^[+-]?\d+([.,]\d+)?$"
# Parquet's writer keeps a note on every column of every batch, so a wide table needs large batches.
BYTES_A_COLUMN = 1 << 15


def write(tables: Iterable[pa.Table], format: Literal["csv", "parquet"]) -> Iterator[bytes]:
    """The file that holds these tables, one or more of one schema, in pieces."""
    tables = _made_ahead(_gathered(tables))
    if format == "csv":
        tables = map(_as_text_cells, tables)
        yield codecs.BOM_UTF8  # Without it, Excel guesses the encoding.
    first, sink = next(tables), io.BytesIO()
    with (csv.CSVWriter if format == "csv" else _parquet_writer)(sink, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
            yield _drain(sink)
    yield _drain(sink)


def _parquet_writer(sink: io.BytesIO, schema: pa.Schema) -> parquet.ParquetWriter:
    """Probabilities hardly repeat, so a dictionary of them costs time and saves nothing."""
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    return parquet.ParquetWriter(sink, schema, use_dictionary=repeating)


def _gathered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting, size = [], 0
    for table in tables:
        waiting.append(table)
        size += table.get_total_buffer_size()
        if size >= BYTES_A_COLUMN * table.num_columns:
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.concat_tables(waiting)


def _made_ahead(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """The next table is made while this one is written, which Arrow does without the interpreter."""
    with ThreadPoolExecutor(1, "export") as thread:
        coming = thread.submit(next, tables, None)
        while (table := coming.result()) is not None:
            coming = thread.submit(next, tables, None)
            yield table


def _drain(sink: io.BytesIO) -> bytes:
    written = sink.getvalue()
    sink.seek(0)
    sink.truncate()
    return written


def _as_text_cells(table: pa.Table) -> pa.Table:
    columns = [_for_csv(column) for column in table.columns]
    return pa.table(columns, names=_for_csv(pa.array(table.column_names)).to_pylist())


def _for_csv(cells: pa.Array) -> pa.Array:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it."""
    if pa.types.is_list(cells.type):
        return pa.array(map(as_text, cells.to_pylist()), pa.string())
    if not pa.types.is_string(cells.type):
        return cells
    if not pc.any(formulas := pc.match_substring_regex(cells, FORMULA)).as_py():
        return cells
    formulas = pc.and_not(formulas, pc.match_substring_regex(cells, NUMBER))
    return pc.if_else(formulas, pc.binary_join_element_wise("'", cells, ""), cells)
