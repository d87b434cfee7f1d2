"""Which metadata fields a corpus has, and what they hold."""

import re
from collections import Counter, defaultdict
from typing import Any, Literal

import msgspec
import numpy as np

from app.loaded import columns
from app.loaded.field_values import Column
from app.loaded.stored import remembered
from store.problems import Problem
from store.tables.corpora import CorpusRow

Kind = Literal["numeric", "categorical"]

MAX_FIELDS = 2_000
MAX_LISTED_VALUES, MAX_LISTED_CHARACTERS = 100, 200
# Where records have more than MAX_FIELDS keys between them, a field must be this common to be described.
MIN_SHARE_AMONG_MANY = 0.01
LARGEST_EXACT_INTEGER = 2**53
_NUMBER = re.compile(columns.NUMBER, re.ASCII)


class FieldProfile(msgspec.Struct):
    """What the documents hold under one name. `values` is None once they are too many or too long to list."""

    documents: int = 0
    numbers: int = 0
    types: set[str] = set()
    values: set[str] | None = set()

    @property
    def kind(self) -> Kind:
        return "numeric" if columns.are_numbers(self.numbers, self.documents) else "categorical"

    def add(self, values: list[Any]) -> None:
        """Take further documents' values into account."""
        types = _type_names(values)
        counts: Counter[Any] = Counter(values if types <= {"str"} else map(columns.as_text, values))
        del counts[None], counts[""]
        self.types |= types
        self.documents += counts.total()
        self.numbers += sum(count for text, count in counts.items() if _NUMBER.match(text))
        if self.values is not None:
            self.values.update(counts)
            longest = max(map(len, self.values), default=0)
            if len(self.values) > MAX_LISTED_VALUES or longest > MAX_LISTED_CHARACTERS:
                self.values = None


class Profile(msgspec.Struct):
    """A corpus's fields, in order of first use. It is not `complete` if it leaves rare ones out."""

    fields: dict[str, FieldProfile] = {}
    complete: bool = True


def profile(corpus: CorpusRow) -> Profile:
    """The corpus's metadata fields."""

    def load() -> dict[str, Any]:
        return {"json": np.frombuffer(msgspec.json.encode(_read_profile(corpus)), np.uint8)}

    return msgspec.json.decode(remembered((corpus.folder, "profile"), load)["json"].data, type=Profile)


def find_column(corpus: CorpusRow, name: str) -> Column:
    """The values of a field that a request names."""
    column = Column(corpus, name)
    if column.is_empty and name not in (names := profile(corpus).fields):
        listed = ", ".join(map(repr, list(names)[:30])) or "none"
        raise Problem(
            422, f"No document has the metadata field {name[:100]!r}. The corpus's fields: {listed}."
        )
    return column


def _read_profile(corpus: CorpusRow) -> Profile:
    fields: dict[str, FieldProfile] = {}
    complete = True
    for metas in columns.metadata(corpus):
        for name, values in _by_field(metas).items():
            if name in fields or len(fields) < MAX_FIELDS:
                fields.setdefault(name, FieldProfile()).add(values)
            else:
                complete = False
    least = 0 if complete else MIN_SHARE_AMONG_MANY * (corpus.documents or 0)
    return Profile({name: field for name, field in fields.items() if field.documents >= least}, complete)


def _by_field(metas: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """Each field with the values that it has. Records with the same keys are turned over in one step."""
    records: dict[tuple[str, ...], list] = defaultdict(list)
    values: dict[str, list[Any]] = defaultdict(list)
    for meta in metas:
        records[tuple(meta)].append(meta.values())
    for names, rows in records.items():
        for name, cells in zip(names, zip(*rows, strict=True), strict=True):
            values[name] += cells
    return values


def _type_names(values: list[Any], nested: bool = False) -> set[str]:
    """Such as "int", "str" and "dict"; for lists, "list" and the like of "list of str"."""
    types = set(map(type, values)) - {type(None)}
    names = {kind.__name__ for kind in types}
    if int in types and any(type(value) is int and abs(value) > LARGEST_EXACT_INTEGER for value in values):
        names.add("long")
    if list in types and not nested:
        items = [item for value in values if type(value) is list for item in value]
        names |= {f"list of {name}" for name in _type_names(items, nested=True)}
    return names
