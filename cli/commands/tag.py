"""`contopic tag`."""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from cli.commands.colours import print_tagged
from cli.commands.options import DEFAULT_URL, Key, ModelChoice, Url
from cli.commands.session import connect
from client.contopic_client import ContopicError, Json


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
