"""A corpus's dates and metadata as arrays. A corpus never changes, so each is read once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from sqlalchemy import select

from app.loaded.stored import remembered
from engine.tagging.chunks import Arrays
from store.database import reading
from store.problems import Problem
from store.tables.corpora import CorpusRow, DocumentRow

BATCH = 20_000


def dates(corpus: CorpusRow) -> NDArray[np.datetime64]:
    """Each document's day, or NaT."""

    def load() -> Arrays:
        return {"days": np.array([*every(corpus, DocumentRow.date)], "datetime64[s]").astype("datetime64[D]")}

    return remembered((corpus.folder, "dates"), load)["days"]


def field(corpus: CorpusRow, name: str) -> tuple[NDArray[np.int32], NDArray]:
    """For each document the number of its value, or -1 if it has none; and the values, as text."""

    def load() -> Arrays:
        numbers: dict[str | None, int] = {None: -1, "": -1}
        values = (as_text(meta.get(name)) for meta in every(corpus, DocumentRow.meta))
        codes = np.fromiter((numbers.setdefault(value, len(numbers) - 2) for value in values), np.int32)
        return {"codes": codes, "values": np.array([*numbers][2:], np.dtypes.StringDType())}

    if name not in (names := fields(corpus)):
        listed = ", ".join(map(repr, list(names)[:30])) or "none"
        raise Problem(
            422, f"No document has the metadata field {name[:100]!r}. The corpus's fields: {listed}."
        )
    arrays = remembered((corpus.folder, "field", name), load)
    return arrays["codes"], arrays["values"]


def fields(corpus: CorpusRow) -> dict[str, str]:
    """The metadata fields, in order of first use, each with its type: int, float, bool, or else str."""

    def load() -> Arrays:
        found: dict[str, set[type]] = {}
        for meta in every(corpus, DocumentRow.meta):
            for name, value in meta.items():
                found.setdefault(name, set()).add(
                    str if type(value) is int and abs(value) > 2**53 else type(value)
                )
        pairs = [(name, _common_type(types - {type(None)})) for name, types in found.items()]
        return {"fields": np.array(pairs, np.dtypes.StringDType())}

    return dict(remembered((corpus.folder, "fields"), load)["fields"].tolist())


def as_text(value: Any) -> str | None:
    """A metadata value as it is typed in a query: a string as it is, anything else as JSON."""
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()


def every(corpus: CorpusRow, column: Any) -> Iterator[Any]:
    """One column of all documents, in order."""
    query = select(column).filter_by(folder=corpus.folder).order_by(DocumentRow.position)
    for first in range(0, corpus.documents or 0, BATCH):
        with reading() as session:
            values = session.scalars(
                query.where(DocumentRow.position.between(first, first + BATCH - 1))
            ).all()
        yield from values


def _common_type(types: set[type]) -> str:
    if types in ({int}, {bool}):
        return types.pop().__name__
    return "float" if types and types <= {int, float} else "str"
