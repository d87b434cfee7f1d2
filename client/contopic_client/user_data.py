"""The user's files, DataFrames and lists, turned into the files of an upload or into batches to tag."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from .connection import Json, is_missing, to_json
from .errors import ContopicError, warn

if TYPE_CHECKING:
    import pandas

FilePath: TypeAlias = str | os.PathLike[str]
# A text, its tokens, or a record with the text in one of its fields.
UploadItem: TypeAlias = str | Sequence[str] | Mapping[str, Any] | None
UploadData: TypeAlias = (
    "FilePath | Iterable[os.PathLike[str]] | Iterable[UploadItem] | pandas.DataFrame | pandas.Series"
)
TextsToTag: TypeAlias = "str | Iterable[str | list[str] | None] | pandas.Series | pandas.DataFrame"

FILE_OPTIONS = ("format", "encoding", "delimiter", "quoting", "sheet", "header_row")
COLUMN_OPTIONS = ("text_column", "title_column", "id_column", "date_column", "column_types")
READ_OPTIONS = (*FILE_OPTIONS, *COLUMN_OPTIONS, "date_order", "date_language", "decimal")
INDEX_COLUMN = "index"
LONGEST_ID = 500
BATCH_DOCUMENTS, BATCH_CHARACTERS = 256, 1 << 18
TITLE_BREAK = "\n\n"


def is_pandas(value: Any, kind: str) -> bool:
    """Whether it is a `DataFrame`, a `Series` or the like, found out without importing pandas."""
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def as_list(data: Any) -> list[Any]:
    """The items of a list or the like. A table of another library would give its columns, not its rows."""
    if isinstance(data, Mapping | bytes) or hasattr(data, "columns") or not isinstance(data, Iterable):
        kind = f"{type(data).__module__}.{type(data).__name__}".removeprefix("builtins.")
        raise TypeError(f"A {kind} holds no documents. Give a pandas DataFrame, or a list of texts or dicts.")
    return list(data)


def content_of(cell: Any) -> str | list[str]:
    """A text or its tokens. A missing one is empty."""
    if is_missing(cell):
        return ""
    if isinstance(cell, str | int | float):
        return str(cell)
    if isinstance(cell, Iterable) and not isinstance(cell, Mapping | bytes):
        return list(cell)
    raise TypeError(f"A document is a text or a list of tokens, not a {type(cell).__name__}.")


@dataclass(frozen=True)
class FrameIndex:
    """A DataFrame's index, and the id that each of its rows was uploaded under."""

    index: "pandas.Index"
    ids: "pandas.Index"

    def covers(self, ids: Iterable[Any]) -> bool:
        """Whether all these ids are its own, and none is of a document that was added later."""
        return bool((self.ids.get_indexer([str(id) for id in ids]) >= 0).all())

    def of(self, ids: Iterable[Any]) -> "pandas.Index":
        """The part of the index that these ids stand for."""
        return self.index.take(self.ids.get_indexer([str(id) for id in ids]))


@dataclass(frozen=True)
class PackedUpload:
    """Named files that are ready to be sent, and the options to read them by."""

    files: list[tuple[str, IO[bytes]]]
    options: Json
    frame_index: FrameIndex | None = None


@contextmanager
def pack_upload(data: Any, options: Json, joins: Json | None = None) -> Iterator[PackedUpload]:
    """The files to upload. UploadData that is not in files is written to a temporary one, as JSON Lines.

    `joins` is the `read_as` of the corpus that they are added to. Places in a list are then no ids, since
    they would replace the corpus's first documents.
    """
    labels: FrameIndex | None = None
    if is_pandas(data, "Series"):
        data, options = data.to_frame("text"), {"text_column": "text"} | options
    if is_pandas(data, "DataFrame") and joins:
        records, options = _added_frame_records(data, options, joins)
    elif is_pandas(data, "DataFrame"):
        records, options, labels = _frame_records(data, options)
    else:
        items = [Path(data)] if isinstance(data, str | os.PathLike) else as_list(data)
        if items and all(isinstance(item, os.PathLike) for item in items):
            with ExitStack() as stack:
                files = [(path.name, stack.enter_context(_opened(path))) for path in map(Path, items)]
                yield PackedUpload(files, options)
            return
        records, options = (map(_added_record, items), options) if joins else _item_records(items, options)
    with tempfile.TemporaryFile() as file:
        file.writelines(to_json(record) + b"\n" for record in records)
        file.flush()
        if not file.tell():
            raise ContopicError("There are no documents to upload.")
        yield PackedUpload([("documents.jsonl", file)], options, labels)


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


def _frame_records(frame: Any, options: Json) -> tuple[Iterable[Json], Json, FrameIndex]:
    """The rows as records. Ids come from `id_column`, else from a usable index, else from positions."""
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
    labels = FrameIndex(index, sys.modules["pandas"].Index([str(id) for id in ids]))
    return records, options | {"id_column": id_column}, labels


def _added_record(item: Any) -> Json:
    return dict(item) if isinstance(item, Mapping) else {"text": content_of(item)}


def _added_frame_records(frame: Any, options: Json, read_as: Json) -> tuple[Iterable[Json], Json]:
    """Ids come from the corpus's id column, else from an index that has a name or is of strings."""
    if "id_column" not in options and read_as["id_column"] in map(str, frame.columns):
        options = options | {"id_column": read_as["id_column"]}
    records, chosen, _ = _frame_records(frame, options)
    labels, id_column = frame.index.tolist(), chosen["id_column"]
    has_own_index = _are_ids(labels) and (
        frame.index.name is not None or all(type(each) is str for each in labels)
    )
    if id_column in map(str, frame.columns) or has_own_index:
        return records, chosen
    warn("These rows have no ids, so adding them again would double them. Name an id_column, or the index.")
    return ({name: cell for name, cell in row.items() if name != id_column} for row in records), options | {
        "id_column": "none"
    }


def _are_ids(labels: list[Any]) -> bool:
    """Whether these labels can be ids: they are distinct, and the service would return them unchanged."""
    are_numbers = all(type(label) is int and abs(label) < 2**63 for label in labels)
    are_names = all(
        type(name) is str and 0 < len(name) <= LONGEST_ID and name.isprintable() for name in labels
    )
    return (are_numbers or are_names) and len(set(labels)) == len(labels)


def _free_name(name: str, taken: Iterable[str]) -> str:
    while name in taken:
        name += "_"
    return name


def texts_of_frame(frame: Any, read_as: Json) -> list[Any]:
    """A DataFrame's texts, read from the columns that a corpus was read from."""
    columns = {str(name): cells for name, cells in frame.items()}
    text, title = read_as.get("text_column") or "text", read_as.get("title_column")
    if text not in columns:
        raise ContopicError(f"The DataFrame has no column {text!r}. Pass its column of texts.")
    if title not in columns:
        return list(columns[text])
    pairs = zip(columns[title], columns[text], strict=True)
    return [TITLE_BREAK.join(str(part) for part in map(content_of, pair) if part) for pair in pairs]


def numbered_documents(texts: Any) -> Iterator[Json]:
    """The texts as documents, whose ids are their positions from 0."""
    for place, cell in enumerate([texts] if isinstance(texts, str) else as_list(texts)):
        content = content_of(cell)
        yield {"id": place, "text" if isinstance(content, str) else "tokens": content}


def index_of(texts: Any) -> "pandas.Index | None":
    """The pandas index of the texts, if they have one. Their results get the same."""
    return texts.index if is_pandas(texts, "Series") or is_pandas(texts, "DataFrame") else None


def text_of(document: Json) -> str:
    """The text that a document's offsets refer to. Given tokens are joined by spaces."""
    return document["text"] if "text" in document else " ".join(document["tokens"])


def batches(documents: Iterable[Json]) -> Iterator[list[Json]]:
    """Batches that are within most requests' limits. A long document goes alone."""
    batch: list[Json] = []
    size = 0
    for document in documents:
        length = len(text_of(document))
        if batch and (len(batch) == BATCH_DOCUMENTS or size + length > BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(document)
        size += length
    if batch:
        yield batch
