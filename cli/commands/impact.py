"""`contopic impact`."""

import math
from typing import Annotated

import typer
from rich.table import Column

from cli.commands.options import DEFAULT_URL, Key, ModelChoice, Url
from cli.commands.session import connect
from cli.commands.terminal import figures, print_table, tell
from client.contopic_client import ContopicError, Json


def impact(
    field: Annotated[str, typer.Argument(help="A column of the corpus, such as a rating or a channel.")],
    model: ModelChoice = None,
    categorical: Annotated[bool, typer.Option("--categorical", help="Take numbers as categories.")] = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print how each topic differs in a number's mean, or where it is over- or under-represented."""
    with connect(url, key) as client:
        rows = client.model(model).impact(field, "categorical" if categorical else None)
        if not rows:
            raise ContopicError(f"No document has a value for {field!r}.")
        (_print_means if "mean" in rows[0] else _print_shares)(rows)


def _print_means(rows: list[Json]) -> None:
    overall = rows[0]["overall"]
    spread = max(abs(row["mean"] - overall) for row in rows) or abs(overall) or 1
    decimals = max(2 - round(math.log10(spread)), 0)  # enough to tell the topics apart
    tell(f"The mean of all documents is {overall:,.{decimals}f}. Effect is how far a topic moves it.")

    def cells(row: Json) -> list[str]:
        low, high, effect = row["low"], row["high"], row["effect"]
        interval = "" if low is None else f"{low:,.{decimals}f} to {high:,.{decimals}f}"
        moved = "" if effect is None else f"{effect:+z,.{decimals}f}"
        return [f"{row['mean']:,.{decimals}f}", interval, moved, row["direction"] or ""]

    _print(rows, [*figures("Mean", "95% interval", "Effect"), Column("Beyond chance")], [*map(cells, rows)])


def _print_shares(rows: list[Json]) -> None:
    marked = [row for row in rows if row["direction"]]
    tell(f"Pairs of a topic and a value that differ from all documents by more than chance: {len(marked):,}.")
    cells = [
        [row["value"], f"{row['share']:.1%}", f"{row['overall']:.1%}", row["direction"]] for row in marked
    ]
    _print(marked, [Column("Value"), *figures("In the topic", "Overall"), Column("Direction")], cells)


def _print(rows: list[Json], columns: list[Column], cells: list[list[str]]) -> None:
    heads = (
        ["" if it["topic"] is None else str(it["topic"]), it["label"], f"{it['documents']:,}"] for it in rows
    )
    lines = [head + rest for head, rest in zip(heads, cells, strict=True)]
    print_table([*figures("Topic"), Column("Label", style="bold"), *figures("Documents"), *columns], lines)
