"""Tables as Parquet or CSV, written a batch at a time."""

import codecs
import io
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Literal, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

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
        return csv_lines(_made_ahead(csv_cells(_made_ahead(iter(tables)))))
    return _parquet(_made_ahead(_row_groups(map(decoded, tables))))


def decoded(table: pa.Table) -> pa.Table:
    """The table with the values themselves in place of each dictionary column."""
    for index, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            table = table.set_column(index, field.name, table.column(index).cast(field.type.value_type))
    return table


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


def csv_cells(tables: Iterable[pa.Table]) -> Iterator[list[pa.Array]]:
    """The columns of cells of these tables, one or more of one schema: first the header, then in batches."""
    columns: list[CsvColumn] = []
    for table in tables:
        if not columns:
            columns = [*(CsvColumn() for _ in table.columns[1:]), CsvColumn(is_last=True)]
            names = (pa.array([name]) for name in table.column_names)
            yield [column.cells(name) for column, name in zip(columns, names, strict=True)]
        for batch in table.to_batches():
            yield [column.cells(values) for column, values in zip(columns, batch.columns, strict=True)]


def csv_lines(batches: Iterable[list[pa.Array]]) -> Iterator[bytes]:
    """The file of these `csv_cells`, in pieces."""
    yield codecs.BOM_UTF8  # Without it, Excel guesses the encoding.
    for columns in batches:
        lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
        _, offsets, data = lines.buffers()
        yield data[: np.frombuffer(offsets, np.int32)[len(lines)]].to_pybytes()


class CsvColumn:
    """Spells the batches of one column, and remembers their dictionary. The last column ends the lines."""

    def __init__(self, is_last: bool = False) -> None:
        self._is_last = is_last
        self._dictionary = self._entries = pa.nulls(0)

    def cells(self, values: pa.Array) -> pa.Array:
        if not pa.types.is_dictionary(values.type):
            cells = _spelled(values)
            return pc.binary_join_element_wise(cells.fill_null(""), "\n", "") if self._is_last else cells
        if not values.dictionary.equals(self._dictionary):
            self._dictionary, self._entries = values.dictionary, self.cells(values.dictionary)
        return self._entries.take(values.indices)


def _spelled(values: pa.Array) -> pa.Array:
    """Each value's cell. Lists are JSON, and text is quoted."""
    if pa.types.is_list(values.type):
        values = pa.array(map(as_text, values.to_pylist()), pa.string())
    if not pa.types.is_string(values.type):
        return values.cast(pa.string())
    texts = _defused(values)
    if b'"' in texts.buffers()[2].to_pybytes():
        texts = pc.replace_substring(texts, '"', '""')
    return pc.binary_join_element_wise('"', texts, '"', "")


def _defused(texts: pa.Array) -> pa.Array:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it."""
    suspects = texts.filter(pc.or_(pc.less(texts, HARMLESS_FROM), pc.greater_equal(texts, HARMLESS_UNTIL)))
    if not pc.any(pc.match_substring_regex(suspects, FORMULA)).as_py():
        return texts
    formulas = pc.and_not(pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, NUMBER))
    return pc.if_else(formulas, pc.binary_join_element_wise("'", texts, ""), texts)
