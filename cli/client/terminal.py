"""Writing for people. Results go to standard output, and everything else to standard error."""

import re

from rich.console import Console
from rich.table import Column, Table

# Users' text is never read as markup.
results = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """The text, of the same length, without the control characters that a terminal would obey."""
    return CONTROLS.sub(" ", text)


def tell(message: str, style: str | None = None) -> None:
    """Print one line to standard error."""
    messages.print(" ".join(harmless(message).split()), style=style)


def print_table(columns: list[Column], rows: list[list[str]]) -> None:
    """Print aligned columns. In a pipe, a row is never wrapped."""
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(harmless, row))
    if not results.is_terminal:
        results.width = 10_000
    results.print(table)
