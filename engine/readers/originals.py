"""A stored document's id and text as they stood in the user's file. `read_as` is that of its corpus."""

from collections.abc import Mapping
from typing import Any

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
