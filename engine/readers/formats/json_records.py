"""JSON and JSON Lines, with the documents in an array or anywhere in one object."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from engine.errors import InputError, listed
from engine.readers.columns import column_names
from engine.readers.formats.json_stream import JsonStream
from engine.readers.read_report import Place, ReadReport, Record, Records, TextFile
from engine.readers.upload_limits import UploadLimits

_NESTED = frozenset([dict, list])
_SECOND_LINE = re.compile(r'\s*+(?:\{|\[\s*+")[^\r\n]*[}\]][ \t]*+[\r\n]\s*+[{\[]')
_ARRAY_OF_OBJECTS = re.compile(r"\s*+\[\s*+\{")
WRAPPERS = frozenset(["documents", "docs", "data", "items", "records", "rows", "results"])
# An object with one of these is a document; a wrapper may well have a `description` or a `message`.
_OWN_TEXT = column_names.TEXT_ITSELF | {"body", "content"}

PlacedValues = Iterator[tuple[Place, Any]]


def read_json(text: TextFile, report: ReadReport) -> Records:
    """The file's objects as records."""
    head = text.head()
    is_named_lines = text.file.suffix in ("jsonl", "ndjson") and not _ARRAY_OF_OBJECTS.match(head)
    is_lines = is_named_lines or bool(_SECOND_LINE.match(head))

    def records() -> Iterator[Record]:
        with text.open() as stream:
            for place, value in _top_level(JsonStream(text, stream), is_lines, report):
                if not isinstance(value, dict | str | list | None):
                    raise InputError(
                        f"The value in {place} is {value!r}. Each document must be an object or a string."
                    )
                yield place, flatten(as_object(value), place, report.limits)

    return records


def flatten(record: dict[str, Any], place: Place, limits: UploadLimits, prefix: str = "") -> dict[str, Any]:
    """The record with nested objects as columns like `review.body`; the values in `meta` stay whole."""
    if not prefix and _NESTED.isdisjoint(map(type, record.values())):
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict | list):
            limits.check("json_depth", _depth(value), place)
        if isinstance(value, dict) and prefix != "meta.":
            limits.check("columns", len(flat) + len(value), place)
            limits.check("name_characters", len(prefix) + len(key), place)
            flat.update(flatten(value, place, limits, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat


def _top_level(stream: JsonStream, is_lines: bool, report: ReadReport) -> PlacedValues:
    is_first = True
    while opening := stream.peek():
        if opening == "[" and not is_lines:
            yield from elements(stream)
        elif opening == "{" and not is_lines:
            yield from unwrap(stream, report, is_first)
        else:
            yield stream.place, stream.value()
            if is_lines and stream.peek():
                yield from stream.whole_lines()
        is_first = False


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
        depth += 1
    return depth


def elements(stream: JsonStream) -> PlacedValues:
    """The elements of the array that comes next."""
    stream.expect("[")
    for number, _ in enumerate(stream.members("]"), 1):
        yield Place(stream.place.file, "element", number), stream.value()


def unwrap(stream: JsonStream, report: ReadReport, is_first: bool) -> PlacedValues:
    """The documents in the object that comes next, or else the object itself."""
    place, streamed = stream.place, False
    fields: dict[str, Any] = {}
    stream.expect("{")
    for _ in stream.members("}"):
        key = str(stream.value())
        stream.expect(":")
        if key.lower() in WRAPPERS and stream.peek() == "[" and not streamed and not _has_text(fields):
            streamed, columns = True, fields.pop("columns", None)
            yield from ((at, _named(value, columns)) for at, value in elements(stream))
        else:
            fields[key] = stream.value()
    if not streamed:
        rows = _take_rows(fields, report.read_as.files == 1) if is_first and not stream.peek() else None
        if rows is None:
            yield place, fields
            return
        yield from ((Place(place.file, "element", number), row) for number, row in enumerate(rows, 1))
    if fields:
        report.warn(
            f"Beside its documents, {place.file} has fields that were not read: {listed(fields, 10)}."
        )


def _named(row: Any, columns: Any) -> Any:
    fits = isinstance(row, list) and isinstance(columns, list) and len(row) == len(columns)
    return dict(zip(map(str, columns), row, strict=True)) if fits else row


def _take_rows(fields: dict[str, Any], is_only_file: bool) -> Iterable[Any] | None:
    """Removes the documents from an object that holds them by id, by column, or in one of its lists."""
    lists = {key: value for key, value in fields.items() if isinstance(value, list) and value}
    objects = [value for value in fields.values() if isinstance(value, dict)]
    are_objects = 0 < len(objects) == len(fields)
    if are_objects and _are_columns(objects):
        columns = {key: fields.pop(key) for key in [*fields]}
        return ({key: cells[row] for key, cells in columns.items()} for row in objects[0])
    if is_only_file and len(fields) > 1 and (are_objects or _are_texts(fields)) and not _names_text(fields):
        return [{"id": key} | as_object(fields.pop(key)) for key in [*fields]]
    holding = [key for key, value in lists.items() if _holds_documents(value)]
    if _has_text(fields) or "tokens" in fields or not holding:
        return None
    key = max(holding, key=lambda key: len(str(lists[key])))
    if isinstance(lists[key][0], dict):
        return fields.pop(key)
    beside = [name for name, value in lists.items() if len(value) == len(lists[key])]
    return (dict(zip(beside, row, strict=True)) for row in zip(*[*map(fields.pop, beside)], strict=True))


def as_object(value: Any) -> dict[str, Any]:
    """A bare string or list of tokens stands for a document with that text."""
    return value if isinstance(value, dict) else {"text": value}


def _are_columns(objects: list[dict[str, Any]]) -> bool:
    """As pandas writes them: each has a cell under the number of each row."""
    return all(map(str.isdecimal, objects[0])) and all(cells.keys() == objects[0].keys() for cells in objects)


def _are_texts(fields: dict[str, Any]) -> bool:
    return all(isinstance(value, str) for value in fields.values())


def _names_text(fields: dict[str, Any]) -> bool:
    return any(column_names.is_one_of(key, column_names.TEXT | column_names.ID) for key in fields)


def _has_text(fields: dict[str, Any]) -> bool:
    return any(
        column_names.is_one_of(key, _OWN_TEXT) and isinstance(value, str) for key, value in fields.items()
    )


def _holds_documents(values: list) -> bool:
    return isinstance(values[0], dict) or any(isinstance(text, str) and " " in text for text in values[:10])
