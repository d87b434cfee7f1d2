"""Finds the documents in a JSON text that is one array or one object."""

from collections.abc import Iterable, Iterator
from typing import Any

from engine.readers import names
from engine.readers.json_stream import JsonStream
from engine.readers.source import Place, Report

Values = Iterator[tuple[Place, Any]]
WRAPPERS = frozenset(["documents", "docs", "data", "items", "records", "rows", "results"])
# An object with one of these is a document; a wrapper may well have a `description` or a `message`.
_OWN_TEXT = names.TEXT_ITSELF | {"body", "content"}


def elements(stream: JsonStream) -> Values:
    """The elements of the array that comes next."""
    stream.expect("[")
    for number, _ in enumerate(stream.members("]"), 1):
        yield Place(stream.place.file, "element", number), stream.value()


def unwrap(stream: JsonStream, report: Report, is_first: bool) -> Values:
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
        report.warn(f"Beside its documents, {place.file} has fields that were not read: {[*fields][:10]}.")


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
    return any(names.is_one_of(key, names.TEXT | names.ID) for key in fields)


def _has_text(fields: dict[str, Any]) -> bool:
    return any(names.is_one_of(key, _OWN_TEXT) and isinstance(value, str) for key, value in fields.items())


def _holds_documents(values: list) -> bool:
    return isinstance(values[0], dict) or any(isinstance(text, str) and " " in text for text in values[:10])
