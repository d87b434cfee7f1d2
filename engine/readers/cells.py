"""Cells as any database can store them, and a stored document's id and text as they stood in the file."""

import math
import re
from collections.abc import Callable, Mapping
from datetime import date, time
from typing import Any, TypeGuard

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def are_tokens(value: Any) -> TypeGuard[list[str]]:
    """Whether a cell is a list of strings."""
    return isinstance(value, list) and set(map(type, value)) <= {str}


def storable(value: Any, on_replace: Callable[[], None]) -> Any:
    """The value without what Postgres refuses: NUL, halves of surrogate pairs, NaN and huge integers."""
    if isinstance(value, str):
        if _is_storable(value):
            return value
        on_replace()
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        if _is_plain(value):
            return value
        return {storable(key, on_replace): storable(item, on_replace) for key, item in value.items()}
    if are_tokens(value) and _is_storable("".join(value)):
        return value
    if isinstance(value, list | tuple):
        return [storable(item, on_replace) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or (isinstance(value, int) and abs(value) < 1 << 63):
        return value
    if isinstance(value, bytes):
        return storable(value.decode(errors="replace"), on_replace)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _is_plain(record: dict) -> bool:
    """Whether it has only strings and integers that can be stored as they are, as most records do."""
    for key, value in record.items():
        if type(value) is str:
            if "\0" in value or not (value.isascii() or _is_storable(value)):
                return False
        elif value is not None and not (type(value) is int and abs(value) < 1 << 63):
            return False
        if type(key) is not str or "\0" in key or not (key.isascii() or _is_storable(key)):
            return False
    return True


def _is_storable(text: str) -> bool:
    """Encoding is ten times faster than searching for surrogates."""
    try:
        return "\0" not in text and (text.isascii() or bool(text.encode("utf-16")))
    except UnicodeError:
        return False


TITLE_BREAK = "\n\n"


def with_title(title: Any, body: Any) -> str:
    """The text that is stored and modelled: the title, if any, is its first paragraph."""
    return TITLE_BREAK.join(str(part) for part in (title, body) if part not in (None, ""))


def own_text(read_as: Mapping[str, Any], text: str, meta: Mapping[str, Any]) -> str:
    """The cell of the text column: the stored text without its title, which `meta` holds."""
    column = read_as.get("title_column") or ""
    title = with_title(meta.get(column, meta.get(column.removeprefix("meta."))), None) if column else ""
    if not title:
        return text
    return "" if text == title else text.removeprefix(title + TITLE_BREAK)


def own_id(read_as: Mapping[str, Any], id: str) -> str | int:
    """The cell of the id column."""
    return int(id) if read_as.get("integer_ids") else id
