"""The commands that prepare the next training: `discover`, `adopt`, `mark` and `steer`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.table import Column

from cli.commands.arguments import (
    DEFAULT_URL,
    FILES_HELP,
    Key,
    ModelChoice,
    NewLabel,
    ReadChoices,
    TopicNumber,
    Url,
    parse_choices,
)
from cli.commands.connect import connect
from cli.commands.correct import apply_edit
from cli.commands.terminal import number_columns, print_table, results, tell
from cli.commands.train import upload
from client.contopic_client import Client, ContopicError, Discovery, Json, Model
from client.contopic_client.display import printable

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
            columns = [*number_columns("Theme", "Documents"), Column("Label", style="bold")]
            print_table(
                [*columns, Column("Words"), Column("Example")], [_theme_row(theme) for theme in themes]
            )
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
        found = client.discovery(discovery) if discovery else _latest_discovery(client, parent)
        return found.adopt(*themes, label=label, model=parent)

    with connect(url, key) as client:
        apply_edit(client, model, edit)


def _latest_discovery(client: Client, model: Model) -> Discovery:
    for ancestor in reversed(model.history()):
        for listed in client.connection.every(f"{ancestor.path}/discoveries"):
            if listed["status"] == "succeeded":
                return client.discovery(listed["id"])
    raise ContopicError("This model has no discovery yet. Run `contopic discover FILE` first.")


def _theme_row(theme: Json) -> list[str]:
    example = " ".join("".join(theme["examples"][:1]).split())
    shortened = example if len(example) <= EXAMPLE_CHARACTERS else f"{example[:EXAMPLE_CHARACTERS]}…"
    return [
        str(theme["theme"]),
        f"{theme['documents']:,}",
        theme["label"],
        " ".join(theme["words"]),
        shortened,
    ]


def mark(
    topic: TopicNumber,
    mark: Annotated[
        Literal["good", "bad", "none"],
        typer.Argument(help="A retraining keeps a good topic to its words, and leaves a bad one out."),
    ],
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Mark a topic for every later retraining."""
    with connect(url, key) as client:
        found = client.model(model)
        found.mark(topic, None if mark == "none" else mark)
        tell(
            f"Topic {topic} ({found.labels[topic]}) is {'unmarked' if mark == 'none' else f'marked {mark}'}."
        )


def steer(
    seeds: Annotated[
        list[str] | None, typer.Option(help='The words of a topic to look for: "airline, flight". Repeat it.')
    ] = None,
    stop_words: Annotated[str | None, typer.Option(help='Words to leave out: "acme, please".')] = None,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Show or replace the seeds and stop words of every later retraining. "" clears them."""
    with connect(url, key) as client:
        found, members = client.model(model), Json()
        if seeds:
            members["seeds"] = [words for words in map(_words, seeds) if words]
        if stop_words is not None:
            members["stop_words"] = _words(stop_words)
        if members:
            found.update(**members)
        for words in found.info["seeds"]:
            results.print(printable(f"Seeds: {', '.join(words)}"))
        results.print(printable(f"Stop words: {', '.join(found.info['stop_words']) or '(none)'}"))


def _words(line: str) -> list[str]:
    return [word.strip() for word in line.split(",") if word.strip()]
