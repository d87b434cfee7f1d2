"""`contopic tag`."""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from cli.client.colours import print_tagged
from cli.client.connection import Json, connect
from cli.client.failures import Failure
from cli.client.options import DEFAULT_URL, Key, Model, Url

BATCH_DOCUMENTS, BATCH_CHARACTERS = 256, 1 << 18


def tag(
    texts: Annotated[
        list[str] | None, typer.Argument(help="By default, each line of standard input is one.")
    ] = None,
    file: Annotated[
        list[Path] | None, typer.Option("--file", "-f", help="A text file to tag as one document.")
    ] = None,
    model: Model = None,
    top: Annotated[int, typer.Option(min=1, help="How many topics for each token.")] = 3,
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines in a terminal too.")] = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Give each word of a text its topic: coloured in a terminal, and as JSON Lines in a pipe."""
    with connect(url, key) as service:
        path = f"{service.model_path(model)}/tag"
        for batch in _batches(_documents(texts or [], file or [])):
            answer = service.json("POST", path, json={"documents": batch, "top": top})
            for document, result in zip(batch, answer["results"], strict=True):
                if as_json or not sys.stdout.isatty():
                    line = json.dumps({"model_id": answer["model_id"]} | result, ensure_ascii=False)
                    typer.echo(line.encode())
                else:
                    print_tagged(document["text"], result, answer["labels"])


def _documents(texts: list[str], files: list[Path]) -> Iterator[Json]:
    """Texts and lines are numbered from 1, and files go by their names."""
    lines: Iterable[str] = texts
    if not texts and not files:
        if sys.stdin.isatty():
            raise Failure('There is nothing to tag. Give a "text" or a --file, or pipe lines in.')
        lines = (line.rstrip("\n") for line in io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig"))
    yield from ({"id": number, "text": text} for number, text in enumerate(lines, 1))
    yield from ({"id": str(file), "text": file.read_bytes().decode("utf-8-sig")} for file in files)


def _batches(documents: Iterable[Json]) -> Iterator[list[Json]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document["text"])
        if len(batch) == BATCH_DOCUMENTS or size > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
