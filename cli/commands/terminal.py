"""Writing for people. Results go to standard output, and everything else to standard error."""

from datetime import datetime

from rich.console import Console
from rich.table import Column, Table

from client.contopic_client.display import printable

# Users' text is never read as markup.
results = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def tell(message: str, style: str | None = None) -> None:
    """Print one line to standard error."""
    messages.print(" ".join(printable(message).split()), style=style)


def local_time(moment: str) -> str:
    """A time that the service gave, in short."""
    return f"{datetime.fromisoformat(moment).astimezone():%d %b %H:%M}"


def figures(*names: str) -> list[Column]:
    """Columns of numbers."""
    return [Column(name, justify="right", no_wrap=True) for name in names]


def print_table(columns: list[Column], rows: list[list[str]]) -> None:
    """Print aligned columns. In a pipe, a row is never wrapped."""
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    if not results.is_terminal:
        results.width = 10_000
    results.print(table)
