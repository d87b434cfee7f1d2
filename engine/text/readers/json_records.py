"""JSON Lines, JSON arrays, and objects that wrap an array, such as `{"documents": [...]}`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from engine.errors import InputError
from engine.text.readers import names
from engine.text.readers.json_stream import JsonStream
from engine.text.readers.limits import Limits
from engine.text.readers.source import Place, Record, Records, Report, TextFile

WRAPPERS = frozenset(["documents", "docs", "texts", "data", "items", "records", "rows", "results"])
_SECOND_LINE = re.compile(r'\s*+(?:\{|\[\s*+")[^\r\n]*[}\]][ \t]*+[\r\n]\s*+[{\[]')
_ARRAY_OF_OBJECTS = re.compile(r"\s*+\[\s*+\{")


def read_json(text: TextFile, report: Report) -> Records:
    """The file's objects as records; a bare string or list of tokens is a record's text."""
    head = text.head()
    is_named_lines = text.file.suffix in ("jsonl", "ndjson") and not _ARRAY_OF_OBJECTS.match(head)
    is_lines = is_named_lines or bool(_SECOND_LINE.match(head))

    def records() -> Iterator[Record]:
        with text.open() as stream:
            values = JsonStream(text, stream)
            for place, value in _top_level(values, is_lines, report):
                if not isinstance(value, dict | str | list | None):
                    raise InputError(
                        f"The value in {place} is {value!r}. Each document must be an object or a string."
                    )
                yield (
                    place,
                    flatten(value if isinstance(value, dict) else {"text": value}, place, report.limits),
                )

    return records


def flatten(record: dict[str, Any], place: Place, limits: Limits, prefix: str = "") -> dict[str, Any]:
    """The record with nested objects as columns like `review.body`; the values in `meta` stay whole."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict | list):
            limits.check("json_depth", _depth(value), place)
        if isinstance(value, dict) and prefix != "meta.":
            flat.update(flatten(value, place, limits, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat


def _top_level(values: JsonStream, is_lines: bool, report: Report) -> Iterator[tuple[Place, Any]]:
    while opening := values.peek():
        if opening == "[" and not is_lines:
            yield from _elements(values)
        elif opening == "{" and not is_lines:
            yield from _unwrap(values, report)
        else:
            yield values.place, values.value()


def _elements(values: JsonStream) -> Iterator[tuple[Place, Any]]:
    values.expect("[")
    for number, _ in enumerate(values.members("]"), 1):
        yield Place(values.place.file, "element", number), values.value()


def _unwrap(values: JsonStream, report: Report) -> Iterator[tuple[Place, Any]]:
    """The elements of the array that an object wraps, or else the object itself."""
    place, unwrapped = values.place, False
    fields: dict[str, Any] = {}
    values.expect("{")
    for _ in values.members("}"):
        key = str(values.value())
        values.expect(":")
        if key.lower() in WRAPPERS and values.peek() == "[" and not unwrapped and not _has_text(fields):
            unwrapped = True
            yield from _elements(values)
        else:
            fields[key] = values.value()
    lists = {key: value for key, value in fields.items() if isinstance(value, list) and value}
    if not unwrapped and (_has_text(fields) or not any(map(_holds_documents, lists.values()))):
        yield place, fields
        return
    if not unwrapped:
        key = max(lists, key=lambda key: len(json.dumps(lists[key])))
        yield from (
            (Place(place.file, "element", number), value) for number, value in enumerate(fields.pop(key), 1)
        )
    if fields:
        report.warn(
            f"Beside its list of documents, {place.file} has fields that were not read: {[*fields][:10]}."
        )


def _has_text(fields: dict[str, Any]) -> bool:
    return any(names.is_one_of(key, names.TEXT_ITSELF | {"body", "content"}) for key in fields)


def _holds_documents(values: list) -> bool:
    return isinstance(values[0], dict) or (isinstance(values[0], str) and values[0].count(" ") > 2)


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
        depth += 1
    return depth
