"""The user's own columns of stored documents, with the names, order and types that they came with."""

import re
from datetime import datetime
from typing import Any

import pyarrow as pa

from app.cache.metadata import as_text, profile, read_metadata
from app.documents import records
from app.exports.xlsx import FIRST_DATE
from engine.readers.cells import own_id, own_text
from engine.readers.columns.cell_reader import CellReader
from engine.readers.columns.census import EXACT_DIGITS, by_column
from engine.readers.columns.column_types import ColumnType, column_type
from engine.readers.columns.numerals import shortest
from engine.readers.columns.settling import meta_name
from engine.tagging.offsets import joined
from store.tables.corpora import CorpusRow

OTHER_FIELDS = "other_fields"
TYPES = [
    ({"bool"}, pa.bool_()),
    ({"int"}, pa.int64()),
    ({"int", "long"}, pa.int64()),
    ({"float"}, pa.float64()),
    ({"int", "float"}, pa.float64()),
    ({"str"}, pa.string()),
]
# The cells of these formats say themselves whether they are text, so their text never becomes a number.
TYPED_FORMATS = ("xlsx", "json", "parquet")
SHEET_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    datetime: pa.timestamp("us"),
    str: pa.string(),
}
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{3}000)?)?)?")


class SheetColumn:
    """A column of numbers or dates in a workbook, where a cell is either text or something to compute with.

    The column `is_plain` if each cell looks the same either way, as `4.5` and `2024-01-31` do. Any other
    stays text throughout, since a sum would silently skip its text cells. A twin column has their values.
    """

    def __init__(self, type: ColumnType, keeps_text: bool) -> None:
        self._reader, self._keeps_text = CellReader(type), keeps_text
        self.is_plain = True

    @property
    def needs_twin(self) -> bool:
        return not self.is_plain or bool(self._reader.type.missing)

    def twin_name(self, name: str) -> str:
        return f"{name} ({'number' if self._reader.type.is_numeric else 'UTC'})"

    def meaning(self, cell: Any) -> float | datetime | None:
        """The number or the moment that a cell stands for."""
        return self._reader.number(cell) if self._reader.type.is_numeric else self._reader.moment(cell)

    def plain(self, cell: Any) -> Any:
        """The cell as a number or a date, if it is text that looks just like one; else the cell itself."""
        if type(cell) is not str:
            return cell
        if _PLAIN_NUMBER.fullmatch(cell) and len(cell) <= EXACT_DIGITS and not self._keeps_text:
            is_same = shortest(float(cell)) == cell and self._reader.number(cell) in (None, float(cell))
            return float(cell) if is_same else cell
        moment = self._reader.moment(cell) if self._reader.type.kind == "date" else None
        return moment if moment and _ISO_DATE.fullmatch(cell) and moment >= FIRST_DATE else cell

    def check(self, cells: list[Any]) -> None:
        """Takes note of any of these cells that has a meaning and is not plain."""
        texts = {cell for cell in cells if type(cell) is str} if self.is_plain else ()
        if any(self.plain(text) is text and self.meaning(text) is not None for text in texts):
            self.is_plain = False


class OwnColumns:
    """The columns that a corpus was uploaded with, for a workbook or for another table."""

    def __init__(self, corpus: CorpusRow, for_workbook: bool) -> None:
        self._read_as, self._profile = corpus.read_as, profile(corpus)
        self._sheet = _sheet_columns(corpus) if for_workbook else None

    def __len__(self) -> int:
        return len(self._profile.fields) + 2 + sum(each.needs_twin for each in (self._sheet or {}).values())

    def of(self, documents: list[Any]) -> dict[str, pa.Array]:
        """The columns of these documents."""
        read_as, fields = self._read_as, self._profile.fields
        table = {name: self._field(name, [row.meta.get(name) for row in documents]) for name in fields}
        ids = free_name(read_as.get("id_column") or "id", table)
        id_type = pa.int64() if read_as.get("integer_ids") else pa.string()
        table[ids] = pa.array([own_id(read_as, document.id) for document in documents], id_type)
        texts = [own_text(read_as, joined(records.content(row)), row.meta) for row in documents]
        table[free_name(read_as.get("text_column") or "text", table)] = pa.array(texts, pa.string())
        if not self._profile.complete:
            rare = [
                {name: value for name, value in row.meta.items() if name not in fields} for row in documents
            ]
            table[free_name(OTHER_FIELDS, table)] = pa.array(
                [as_text(each or None) for each in rare], pa.string()
            )
        listed = [name for name in read_as.get("columns", []) if name in table]
        table = {name: table[name] for name in [*([] if ids in listed else [ids]), *listed, *table]}
        for name, column in (self._sheet or {}).items():
            if column.needs_twin:
                table[free_name(column.twin_name(name), table)] = self._twin(name, column, documents)
        return table

    def _field(self, name: str, cells: list[Any]) -> pa.Array:
        if self._sheet is not None:
            column = self._sheet.get(name)
            return _mixed([*map(column.plain, cells)] if column and column.is_plain else cells)
        if own_type := _arrow_type(self._profile.fields[name].types):
            return pa.array(cells, own_type)
        return pa.array(map(as_text, cells), pa.string())

    def _twin(self, name: str, column: SheetColumn, documents: list[Any]) -> pa.Array:
        if name == meta_name(self._read_as.get("date_column")):
            return _mixed([row.date for row in documents])
        return _mixed([column.meaning(row.meta.get(name)) for row in documents])


def free_name(name: str, table: dict[str, Any]) -> str:
    """The name, with underscores after it while one of the user's columns has it."""
    while name in table:
        name += "_"
    return name


def _arrow_type(types: set[str]) -> pa.DataType | None:
    """The type that holds all values of a field, or None for objects and mixtures, which become JSON."""
    for names, scalar in TYPES:
        if types == names:
            return scalar
        if types == {"list", *(f"list of {name}" for name in names)}:
            return pa.list_(scalar)
    return None


def _sheet_columns(corpus: CorpusRow) -> dict[str, SheetColumn]:
    """The corpus's columns of numbers and dates, after a look at all their cells."""
    keeps_text = corpus.read_as.get("format") in TYPED_FORMATS
    types = {name: column_type(corpus.read_as, name) for name in profile(corpus).fields}
    columns = {
        name: SheetColumn(type, keeps_text)
        for name, type in types.items()
        if type.is_numeric or type.kind == "date"
    }
    for metas in read_metadata(corpus) if columns else ():
        for name, cells in by_column(metas).items():
            if name in columns:
                columns[name].check(cells)
    return columns


def _mixed(cells: list[Any]) -> pa.Array:
    """A workbook's column, in which each cell keeps its own type. Lists and objects become JSON."""
    cells = [None if cell == "" else cell if type(cell) in SHEET_TYPES else as_text(cell) for cell in cells]
    kinds = [*{type(cell) for cell in cells if cell is not None}] or [str]
    parts = [
        pa.array([cell if type(cell) is kind else None for cell in cells], SHEET_TYPES[kind])
        for kind in kinds
    ]
    codes = [0 if cell is None else kinds.index(type(cell)) for cell in cells]
    return pa.UnionArray.from_sparse(pa.array(codes, pa.int8()), parts)
