"""Tables as Parquet or CSV, written a batch at a time."""

import codecs
import io
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Literal, TypeVar

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from app.cache.metadata import as_text

T = TypeVar("T")
Format = Literal["csv", "parquet", "xlsx"]

MEDIA_TYPES = {
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
# Parquet's writer keeps a note on every column of every row group, so a long or wide table needs large ones.
GROUP_BYTES, GROUP_BYTES_A_COLUMN = 1 << 24, 1 << 15

FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
NUMBER = r"^[+-]?\d+([.,]\d+)?$"
# No text that sorts between these two starts like a formula.
HARMLESS_FROM, HARMLESS_UNTIL = "A", "＋"


def write(tables: Iterable[pa.Table], format: Literal["csv", "parquet"]) -> Iterator[bytes]:
    """The file that holds these tables, one or more of one schema, in pieces."""
    if format == "csv":
        return _csv(_made_ahead(map(_for_spreadsheets, tables)))
    return _parquet(_made_ahead(_row_groups(tables)))


def _parquet(groups: Iterator[pa.Table]) -> Iterator[bytes]:
    first, sink = next(groups), io.BytesIO()
    # Probabilities hardly repeat, so a dictionary of them costs time and saves nothing.
    repeating = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with parquet.ParquetWriter(sink, first.schema, use_dictionary=repeating) as writer:
        for table in chain([first], groups):
            writer.write_table(table)
            yield _drain(sink)
    yield _drain(sink)


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting, size = [], 0
    for table in tables:
        waiting.append(table)
        size += table.get_total_buffer_size()
        if size >= max(GROUP_BYTES, GROUP_BYTES_A_COLUMN * table.num_columns):
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.concat_tables(waiting)


def _made_ahead(batches: Iterator[T]) -> Iterator[T]:
    """The next batch is made while this one is used. Arrow does most of both without the interpreter."""
    with ThreadPoolExecutor(1, "export") as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch


def _drain(sink: io.BytesIO) -> bytes:
    written = sink.getvalue()
    sink.seek(0)
    sink.truncate()
    return written


def _csv(tables: Iterator[pa.Table]) -> Iterator[bytes]:
    for number, table in enumerate(tables):
        sink = io.BytesIO()
        if number == 0:
            sink.write(codecs.BOM_UTF8)  # Without it, Excel guesses the encoding.
        csv.write_csv(table, sink, csv.WriteOptions(include_header=number == 0))
        yield sink.getvalue()


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    """The table with lists as JSON, and with no cell or column name that is a formula."""
    columns = []
    for column in table.columns:
        if pa.types.is_list(column.type):
            column = pa.array(map(as_text, column.to_pylist()), pa.string())
        columns.append(_defused(column) if pa.types.is_string(column.type) else column)
    return pa.table(columns, names=_defused(pa.array(table.column_names)).to_pylist())


def _defused(texts: pa.Array) -> pa.Array:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it."""
    suspects = texts.filter(pc.or_(pc.less(texts, HARMLESS_FROM), pc.greater_equal(texts, HARMLESS_UNTIL)))
    if not pc.any(pc.match_substring_regex(suspects, FORMULA)).as_py():
        return texts
    formulas = pc.and_not(pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, NUMBER))
    return pc.if_else(formulas, pc.binary_join_element_wise("'", texts, ""), texts)
