"""Cells as JSON in any database can hold them."""

import math
import re
from collections.abc import Callable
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
