"""`contopic export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cli.commands.options import DEFAULT_URL, Key, ModelChoice, Url
from cli.commands.session import connect
from cli.commands.terminal import tell
from client.contopic_client import ContopicError
from client.contopic_client.downloads import Export, format_of


def export(
    what: Annotated[
        Export,
        typer.Argument(help="theta has a row for each document, tags for each token, phi for each word."),
    ],
    output: Annotated[
        Path | None,
        typer.Argument(help="The file, whose extension picks the format; by default standard output."),
    ] = None,
    model: ModelChoice = None,
    names: Annotated[bool, typer.Option("--names", help="Put the topics' labels into the table.")] = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Download a model's results, its report, or the model itself."""
    with connect(url, key) as client:
        if output:
            tell_saved(client.model(model).export(what, output, names=names or None))
        elif what == "model":
            raise ContopicError("A model is not text. Name a file for it, such as my.contopic.")
        else:
            with client.model(model).download(what, format_of(what, None), names=names or None) as pieces:
                sys.stdout.buffer.writelines(pieces)


def tell_saved(file: Path) -> None:
    """Say where a download is."""
    tell(f"Saved {file} ({file.stat().st_size:,} bytes).")
