"""Tables as Parquet or CSV, written a batch at a time."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

Format = Literal["csv", "parquet"]

MEDIA_TYPES = {"csv": "text/csv", "parquet": "application/vnd.apache.parquet"}
FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
NUMBER = r"^[+-]?\d+([.,]\d+)?$"


def write(tables: Iterable[pa.Table], format: Format) -> Iterator[bytes]:
    """The file that holds these tables, one or more of one schema, in pieces."""
    tables = iter(tables) if format == "parquet" else map(_as_text_cells, tables)
    first, sink = next(tables), io.BytesIO()
    if format == "csv":
        yield codecs.BOM_UTF8  # Without it, Excel guesses the encoding.
    with (parquet.ParquetWriter if format == "parquet" else csv.CSVWriter)(sink, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
            yield _drain(sink)
    yield _drain(sink)


def _drain(sink: io.BytesIO) -> bytes:
    written = sink.getvalue()
    sink.seek(0)
    sink.truncate()
    return written


def _as_text_cells(table: pa.Table) -> pa.Table:
    columns = [_quoted(column) if pa.types.is_string(column.type) else column for column in table.columns]
    return pa.table(columns, names=_quoted(pa.array(table.column_names)).to_pylist())


def _quoted(cells: pa.Array) -> pa.Array:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it."""
    formulas = pc.and_not(pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, NUMBER))
    return pc.if_else(formulas, pc.binary_join_element_wise("'", cells, ""), cells)
