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
