"""JSON and JSON Lines."""

import re
from collections.abc import Iterator
from typing import Any

from engine.errors import InputError
from engine.readers.json_layouts import Values, as_object, elements, unwrap
from engine.readers.json_stream import JsonStream
from engine.readers.limits import Limits
from engine.readers.source import Place, Record, Records, Report, TextFile

_NESTED = frozenset([dict, list])
_SECOND_LINE = re.compile(r'\s*+(?:\{|\[\s*+")[^\r\n]*[}\]][ \t]*+[\r\n]\s*+[{\[]')
_ARRAY_OF_OBJECTS = re.compile(r"\s*+\[\s*+\{")


def read_json(text: TextFile, report: Report) -> Records:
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


def flatten(record: dict[str, Any], place: Place, limits: Limits, prefix: str = "") -> dict[str, Any]:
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


def _top_level(stream: JsonStream, is_lines: bool, report: Report) -> Values:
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
