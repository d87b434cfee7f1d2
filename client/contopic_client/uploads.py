"""Files, DataFrames and lists as the files of an upload."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from .connection import Json
from .errors import ContopicError
from .values import content_of, is_pandas, listed, to_json

if TYPE_CHECKING:
    import pandas

FilePath: TypeAlias = str | os.PathLike[str]
# A text, its tokens, or a record with the text in one of its fields.
Item: TypeAlias = str | Sequence[str] | Mapping[str, Any] | None
Data: TypeAlias = "FilePath | Iterable[os.PathLike[str]] | Iterable[Item] | pandas.DataFrame | pandas.Series"

FILE_OPTIONS = ("format", "encoding", "delimiter", "quoting", "sheet", "header_row")
READ_OPTIONS = (*FILE_OPTIONS, "text_column", "title_column", "id_column", "date_column", "date_order")
INDEX_COLUMN = "index"
LONGEST_ID = 500


@dataclass(frozen=True)
class RowLabels:
    """A DataFrame's index, and the id that each of its rows was uploaded under."""

    index: "pandas.Index"
    ids: "pandas.Index"

    def of(self, ids: Iterable[Any]) -> "pandas.Index":
        """The part of the index that these ids stand for."""
        return self.index.take(self.ids.get_indexer([str(id) for id in ids]))


@dataclass(frozen=True)
class Parcel:
    """Named files that are ready to be sent, and the options to read them by."""

    files: list[tuple[str, IO[bytes]]]
    options: Json
    labels: RowLabels | None = None


@contextmanager
def packed(data: Any, options: Json) -> Iterator[Parcel]:
    """Files as they are, and anything else as a temporary file of JSON Lines."""
    if is_pandas(data, "Series"):
        data, options = data.to_frame("text"), {"text_column": "text"} | options
    if is_pandas(data, "DataFrame"):
        records, options, labels = _frame_records(data, options)
    else:
        items = [Path(data)] if isinstance(data, str | os.PathLike) else listed(data)
        if items and all(isinstance(item, os.PathLike) for item in items):
            with ExitStack() as stack:
                files = [(path.name, stack.enter_context(_opened(path))) for path in map(Path, items)]
                yield Parcel(files, options)
            return
        (records, options), labels = _item_records(items, options), None
    with tempfile.TemporaryFile() as file:
        file.writelines(to_json(record) + b"\n" for record in records)
        file.flush()
        if not file.tell():
            raise ContopicError("There are no documents to upload.")
        yield Parcel([("documents.jsonl", file)], options, labels)


def _opened(path: Path) -> IO[bytes]:
    if path.expanduser().is_dir():
        raise ContopicError(f"{path} is a folder. Name its files, or a zip or tar of it.")
    return path.expanduser().open("rb")


def _item_records(items: list[Any], options: Json) -> tuple[Iterable[Json], Json]:
    """Records keep an `id` of their own. Otherwise a document's id is its place in the list."""
    if not all(isinstance(item, Mapping) for item in items):
        records = ({INDEX_COLUMN: place, "text": content_of(item)} for place, item in enumerate(items))
        return records, options | {"id_column": INDEX_COLUMN, "text_column": "text"}
    fields = {field for item in items for field in item}
    if "id" in fields or "id_column" in options:
        return map(dict, items), options
    name = _free_name(INDEX_COLUMN, fields)
    return ({name: place, **item} for place, item in enumerate(items)), options | {"id_column": name}


def _frame_records(frame: Any, options: Json) -> tuple[Iterable[Json], Json, RowLabels]:
    """The ids are those of `id_column`, or else the index, or the rows' places if it cannot serve."""
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise ContopicError(
            f"The DataFrame has two columns named {max(names, key=names.count)!r}. Rename one."
        )
    index, columns = frame.index, {name: frame.iloc[:, place] for place, name in enumerate(names)}
    if (id_column := options.get("id_column")) in columns:
        if not _are_ids(ids := columns[id_column].tolist()):
            raise ContopicError(
                f"{id_column!r} does not give each row an id of its own. Leave out id_column."
            )
    elif _are_ids(ids := index.tolist()):
        id_column = _free_name(str(index.name or INDEX_COLUMN), columns)
    else:
        id_column, ids = _free_name(INDEX_COLUMN, columns), list(range(len(frame)))
        for level in map(index.get_level_values, range(index.nlevels)):
            if level.name is not None or level.dtype.kind == "M":
                columns[_free_name(str(level.name or "date"), [id_column, *columns])] = level
    table = {id_column: ids} | columns
    records = (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    labels = RowLabels(index, sys.modules["pandas"].Index([str(id) for id in ids]))
    return records, options | {"id_column": id_column}, labels


def _are_ids(labels: list[Any]) -> bool:
    """Whether the service would give these back unchanged."""
    are_numbers = all(type(label) is int and abs(label) < 2**63 for label in labels)
    are_names = all(
        type(name) is str and 0 < len(name) <= LONGEST_ID and name.isprintable() for name in labels
    )
    return (are_numbers or are_names) and len(set(labels)) == len(labels)


def _free_name(name: str, taken: Iterable[str]) -> str:
    while name in taken:
        name += "_"
    return name
