"""The commands that ask a model: `topics`, `tree`, `tag`, `complaints`, `impact` and `export`."""

import io
import json
import math
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Column
from rich.text import Text
from rich.tree import Tree

from cli.commands.arguments import DEFAULT_URL, Key, ModelChoice, Url
from cli.commands.connect import connect
from cli.commands.terminal import (
    SHOWN_WORDS,
    number_columns,
    print_table,
    print_tagged,
    print_topics,
    results,
    tell,
    tell_saved,
)
from client.contopic_client import ContopicError, Json, Model
from client.contopic_client.display import printable
from client.contopic_client.export_files import ExportKind, format_of


def topics(
    model: ModelChoice = None,
    words: Annotated[int, typer.Option(min=1, max=1000, help="How many words for each topic.")] = SHOWN_WORDS,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print a model's topics."""
    with connect(url, key) as client:
        print_topics(client.model(model), words)


def tree(
    model: ModelChoice = None,
    themes: Annotated[int | None, typer.Option(min=1, help="How many groups; by default a few.")] = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print a model's topics, grouped into themes. `merge --themes` makes each theme one topic."""
    with connect(url, key) as client:
        found = client.model(model)
        live = found.live_topics(words=0)
        for theme in found.get("hierarchy", themes=themes)["themes"]:
            branch = Tree(Text(f"{printable(theme['label'])} ({theme['size']:.1%})", "bold"))
            for topic in (topic for topic in live if topic["index"] in theme["topics"]):
                branch.add(Text(f"{topic['index']:3} {topic['size']:6.1%}  {printable(topic['label'])}"))
            results.print(branch)


def tag(
    texts: Annotated[
        list[str] | None, typer.Argument(help="By default, each line of standard input is one.")
    ] = None,
    file: Annotated[
        list[Path] | None, typer.Option("--file", "-f", help="A text file to tag as one document.")
    ] = None,
    model: ModelChoice = None,
    top: Annotated[int, typer.Option(min=1, help="How many topics for each token.")] = 3,
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines in a terminal too.")] = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Give each word of a text its topic: coloured in a terminal, and as JSON Lines in a pipe."""
    with connect(url, key) as client:
        found = client.model(model)
        labels = found.labels
        for result in found.results("tag", _documents(texts or [], file or []), top=top):
            if as_json or not sys.stdout.isatty():
                del result["text"]
                typer.echo(json.dumps({"model_id": found.id} | result, ensure_ascii=False).encode())
            else:
                print_tagged(result, labels)


def _documents(texts: list[str], files: list[Path]) -> Iterator[Json]:
    """Texts and lines are numbered from 1, and files go by their names."""
    lines: Iterable[str] = texts
    if not texts and not files:
        if sys.stdin.isatty():
            raise ContopicError('There is nothing to tag. Give a "text" or a --file, or pipe lines in.')
        lines = (line.rstrip("\n") for line in io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig"))
    yield from ({"id": number, "text": text} for number, text in enumerate(lines, 1))
    yield from ({"id": str(file), "text": file.read_bytes().decode("utf-8-sig")} for file in files)


def complaints(
    field: Annotated[
        str | None, typer.Argument(help="A column such as a rating, to rank the complaints by their cost.")
    ] = None,
    model: ModelChoice = None,
    limit: Annotated[int, typer.Option(min=1, help="How many topics.")] = 10,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print what to fix first: the topics that people fault, each with a quote."""
    with connect(url, key) as client:
        print_complaints(client.model(model), field, limit)


def print_complaints(model: Model, field: str | None, limit: int) -> None:
    """Print a row for each topic that people fault."""
    rows = [row for row in model.sentiment(field) if row["negative"]][:limit]
    quotes = [model.quotes(row["topic"], 1, sentiment="negative") for row in rows]
    columns = number_columns("Praise", "Complaints", *(["Cost", "95% interval", "In all"] if field else []))
    if field:
        tell(f"Cost is what a complaint does to a document's {field}. In all, they move its mean so far.")
    cells = [
        [
            f"{row['positive']:,}",
            f"{row['negative']:,}",
            *(_costs(row) if field else []),
            " ".join(quote.split()),
        ]
        for row, [quote] in zip(rows, quotes, strict=True)
    ]
    _print_by_topic(rows, [*columns, Column("For example")], cells)


def _costs(row: Json) -> list[str]:
    effect, low, high, total = (row[f"complaint_{name}"] for name in ("effect", "low", "high", "total"))
    if effect is None:
        return [""] * 3
    return [f"{effect:+z,.2f}", f"{low:+z,.2f} to {high:+z,.2f}", f"{total:+z,.3f}"]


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

    _print_by_topic(
        rows,
        [*number_columns("Mean", "95% interval", "Effect"), Column("Beyond chance")],
        [*map(cells, rows)],
    )


def _print_shares(rows: list[Json]) -> None:
    marked = [row for row in rows if row["direction"]]
    tell(f"Pairs of a topic and a value that differ from all documents by more than chance: {len(marked):,}.")
    cells = [
        [row["value"], f"{row['share']:.1%}", f"{row['overall']:.1%}", row["direction"]] for row in marked
    ]
    _print_by_topic(
        marked, [Column("Value"), *number_columns("In the topic", "Overall"), Column("Direction")], cells
    )


def _print_by_topic(rows: list[Json], columns: list[Column], cells: list[list[str]]) -> None:
    heads = (
        ["" if it["topic"] is None else str(it["topic"]), it["label"], f"{it['documents']:,}"] for it in rows
    )
    lines = [head + rest for head, rest in zip(heads, cells, strict=True)]
    print_table(
        [*number_columns("Topic"), Column("Label", style="bold"), *number_columns("Documents"), *columns],
        lines,
    )


def export(
    what: Annotated[
        ExportKind,
        typer.Argument(
            help="theta and phi are the tables of documents and words, without the topics' labels."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Argument(help="The file, whose extension picks the format; by default standard output."),
    ] = None,
    model: ModelChoice = None,
    names: Annotated[bool, typer.Option("--names", help="Put the topics' labels into the table.")] = False,
    example_texts: Annotated[
        bool, typer.Option(help="Whether a model's file holds its example texts.")
    ] = True,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Download a model's results, its report, or the model itself."""
    with connect(url, key) as client:
        if output:
            found, texts = client.model(model), None if example_texts or what != "model" else False
            tell_saved(found.export(what, output, names=names or None, example_texts=texts))
            if what == "model" and example_texts and (count := found.info["figures"]["example_texts"]):
                tell(f"It holds {count:,} example texts. --no-example-texts leaves them out.")
        elif what == "model":
            raise ContopicError("A model is not text. Name a file for it, such as my.contopic.")
        else:
            with client.model(model).download(what, format_of(what, None), names=names or None) as pieces:
                sys.stdout.buffer.writelines(pieces)
