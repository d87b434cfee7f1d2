"""The user's own columns of stored documents, with the names, order and types that they came with."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from app.cache.metadata import FieldProfile, as_numbers, as_text, as_texts, profile
from app.documents import records
from engine.readers.cells import own_id, own_text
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
# A spreadsheet keeps 15 digits of a number, so longer ones stay text.
_LONG_NUMBER = r"^[^.,]*\d{16}"
_YEAR = re.compile(r"\d{4}")


class OwnColumns:
    """With `typed`, numbers and dates that came as text are given as numbers and dates, for a spreadsheet."""

    def __init__(self, corpus: CorpusRow, typed: bool) -> None:
        self._read_as, self._profile, self._typed = corpus.read_as, profile(corpus), typed

    def __len__(self) -> int:
        return len(self._profile.fields) + 2

    def of(self, documents: list[Any]) -> dict[str, pa.Array]:
        """The columns of these documents."""
        read_as, fields = self._read_as, self._profile.fields
        table = {
            name: self._field(name, field, [document.meta.get(name) for document in documents], documents)
            for name, field in fields.items()
        }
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
        return {name: table[name] for name in [*([] if ids in listed else [ids]), *listed, *table]}

    def _field(self, name: str, field: FieldProfile, values: list[Any], documents: list[Any]) -> pa.Array:
        if self._typed and name == self._read_as.get("date_column") and not _are_years(values):
            return _or_text(pa.array([row.date for row in documents], pa.timestamp("us")), as_texts(values))
        if (own_type := _arrow_type(field.types)) and not (self._typed and own_type == pa.string()):
            return pa.array(values, own_type)
        if self._typed and field.kind == "numeric":
            texts = as_texts(values)
            short = pc.if_else(pc.match_substring_regex(texts, _LONG_NUMBER), None, texts)
            return _or_text(pa.array(as_numbers(short), from_pandas=True), texts)
        return pa.array(map(as_text, values), pa.string())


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


def _or_text(parsed: pa.Array, texts: pa.Array) -> pa.Array:
    """A column of the parsed values, which keeps the text of each cell that could not be parsed."""
    return pa.UnionArray.from_sparse(parsed.is_null().cast(pa.int8()), [parsed, texts])


def _are_years(values: list[Any]) -> bool:
    return all(_YEAR.fullmatch(str(value)) for value in values if value)
