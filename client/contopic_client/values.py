"""The user's values, which may be NumPy's or pandas's, as the service takes them."""

import json
import math
import sys
from collections.abc import Iterable, Mapping
from datetime import date, time
from typing import Any


def is_pandas(value: Any, kind: str) -> bool:
    """Whether it is a `DataFrame`, a `Series` or the like, found out without importing pandas."""
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def listed(data: Any) -> list[Any]:
    """The items of a list or the like. A table of another library would give its columns, not its rows."""
    if isinstance(data, Mapping | bytes) or hasattr(data, "columns") or not isinstance(data, Iterable):
        kind = f"{type(data).__module__}.{type(data).__name__}".removeprefix("builtins.")
        raise TypeError(f"A {kind} holds no documents. Give a pandas DataFrame, or a list of texts or dicts.")
    return list(data)


def content_of(cell: Any) -> str | list[str]:
    """A text or its tokens. A missing one is empty."""
    if _is_missing(cell):
        return ""
    if isinstance(cell, str | int | float):
        return str(cell)
    if isinstance(cell, Iterable) and not isinstance(cell, Mapping | bytes):
        return list(cell)
    raise TypeError(f"A document is a text or a list of tokens, not a {type(cell).__name__}.")


def to_json(value: Any) -> bytes:
    """JSON, also of NumPy's numbers and arrays, of dates, and of missing values."""
    return json.dumps(value, default=_plain).encode()


def _is_missing(cell: Any) -> bool:
    if (pandas := sys.modules.get("pandas")) and (cell is pandas.NA or cell is pandas.NaT):
        return True
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _plain(value: Any) -> Any:
    """What JSON can hold of a value that it has no type for."""
    if _is_missing(value):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, set | frozenset):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
