"""Tables as the lines of a CSV file.

Arrow's own writer spells every cell anew. Here a dictionary column's values are spelled once for the file.
"""

import codecs
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.loaded.columns import as_text

FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
NUMBER = r"^[+-]?\d+([.,]\d+)?$"
# No text that sorts between these two starts like a formula.
HARMLESS_FROM, HARMLESS_UNTIL = "A", "＋"


def csv_lines(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    """The file that holds these tables, one or more of one schema, in pieces."""
    columns: list[CsvColumn] = []
    for table in tables:
        if not columns:
            columns = [CsvColumn() for _ in table.columns]
            # Without a byte order mark, Excel guesses the encoding.
            yield (
                codecs.BOM_UTF8 + f"{','.join(_spelled(pa.array(table.column_names)).to_pylist())}\n".encode()
            )
        for batch in table.to_batches():
            *cells, last = (
                column.cells(values) for column, values in zip(columns, batch.columns, strict=True)
            )
            yield _concatenated(_joined([*cells, _joined([last, "\n"], "")], ","))


class CsvColumn:
    """Spells the batches of one column, and remembers their dictionary."""

    def __init__(self) -> None:
        self._dictionary = self._entries = pa.nulls(0)

    def cells(self, values: pa.Array) -> pa.Array:
        if not pa.types.is_dictionary(values.type):
            return _spelled(values)
        if not values.dictionary.equals(self._dictionary):
            self._dictionary, self._entries = values.dictionary, _spelled(values.dictionary)
        return self._entries.take(values.indices)


def _spelled(values: pa.Array) -> pa.Array:
    """Each value's cell. Lists are JSON, and text is quoted."""
    if pa.types.is_list(values.type):
        values = pa.array(map(as_text, values.to_pylist()), pa.string())
    if not pa.types.is_string(values.type):
        return values.cast(pa.string())
    return pc.binary_join_element_wise('"', pc.replace_substring(_defused(values), '"', '""'), '"', "")


def _defused(texts: pa.Array) -> pa.Array:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it."""
    suspects = texts.filter(pc.or_(pc.less(texts, HARMLESS_FROM), pc.greater_equal(texts, HARMLESS_UNTIL)))
    if not pc.any(pc.match_substring_regex(suspects, FORMULA)).as_py():
        return texts
    formulas = pc.and_not(pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, NUMBER))
    return pc.if_else(formulas, pc.binary_join_element_wise("'", texts, ""), texts)


def _joined(columns: list[pa.Array], separator: str) -> pa.Array:
    return pc.binary_join_element_wise(*columns, separator, null_handling="replace")


def _concatenated(lines: pa.Array) -> bytes:
    _, offsets, data = lines.buffers()
    return data[: np.frombuffer(offsets, np.int32)[len(lines)]].to_pybytes()
