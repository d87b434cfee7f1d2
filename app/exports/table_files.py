"""Tables as Parquet or CSV, written a batch at a time."""

import io
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Literal, TypeVar

import pyarrow as pa
from pyarrow import parquet

from app.exports.csv_lines import csv_cells, csv_lines

T = TypeVar("T")
Format = Literal["csv", "parquet", "xlsx"]

MEDIA_TYPES = {
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
# Parquet's writer keeps a note on every column of every row group, so a long or wide table needs large ones.
GROUP_BYTES, GROUP_BYTES_A_COLUMN = 1 << 24, 1 << 15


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
