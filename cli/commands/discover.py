"""`contopic discover` and `contopic adopt`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Column

from cli.commands.edits import apply
from cli.commands.options import (
    DEFAULT_URL,
    FILES_HELP,
    Key,
    ModelChoice,
    NewLabel,
    ReadChoices,
    Url,
    parse_choices,
)
from cli.commands.session import connect
from cli.commands.terminal import figures, print_table, tell
from cli.commands.train import upload
from client.contopic_client import Client, ContopicError, Discovery, Json, Model

EXAMPLE_CHARACTERS, UNKNOWN_WORDS = 100, 15


def discover(
    files: Annotated[list[Path], typer.Argument(help=FILES_HELP)],
    model: ModelChoice = None,
    read: ReadChoices = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Look in later documents for themes that none of a model's topics covers."""
    with connect(url, key) as client:
        discovery = client.model(model).discover(upload(client, files, parse_choices(read)))
        tell(f"{discovery.id}: {discovery.summary}")
        if themes := discovery.themes():
            columns = [*figures("Theme", "Documents"), Column("Label", style="bold")]
            print_table([*columns, Column("Words"), Column("Example")], [_row(theme) for theme in themes])
            tell("To make one a topic, run `contopic adopt THEME` on the same model.")
        if unknown := discovery.unknown_words()[:UNKNOWN_WORDS]:
            counted = (f"{word['word']} ({word['count']:,})" for word in unknown)
            tell(f"Frequent words that the model does not know: {', '.join(counted)}.")


def adopt(
    themes: Annotated[list[int], typer.Argument(min=0, help="As `contopic discover` numbers them.")],
    label: NewLabel = None,
    discovery: Annotated[
        str | None, typer.Option(help="Its id; by default the latest of the model, or of its ancestors.")
    ] = None,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Make discovered themes topics."""

    def edit(parent: Model) -> Model:
        found = client.discovery(discovery) if discovery else _latest(client, parent)
        return found.adopt(*themes, label=label, model=parent)

    with connect(url, key) as client:
        apply(client, model, edit)


def _latest(client: Client, model: Model) -> Discovery:
    for ancestor in reversed(model.history()):
        for listed in client.connection.every(f"{ancestor.path}/discoveries"):
            if listed["status"] == "succeeded":
                return client.discovery(listed["id"])
    raise ContopicError("This model has no discovery yet. Run `contopic discover FILE` first.")


def _row(theme: Json) -> list[str]:
    example = " ".join("".join(theme["examples"][:1]).split())
    shortened = example if len(example) <= EXAMPLE_CHARACTERS else f"{example[:EXAMPLE_CHARACTERS]}…"
    return [
        str(theme["theme"]),
        f"{theme['documents']:,}",
        theme["label"],
        " ".join(theme["words"]),
        shortened,
    ]
