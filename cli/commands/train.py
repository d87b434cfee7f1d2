"""The commands that go from a file to topics: `train` and `report`."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.arguments import (
    DEFAULT_URL,
    FILES_HELP,
    EncoderName,
    Key,
    MoreOptions,
    ReadChoices,
    TopicCount,
    Url,
    parse_choices,
    parse_options,
)
from cli.commands.connect import connect
from cli.commands.terminal import (
    print_topics,
    tell,
    tell_about_model,
    tell_flagged,
    tell_saved,
    tell_warnings,
)
from client.contopic_client import Client, ContopicError, Corpus, Json, Model
from client.contopic_client.export_files import check_writable


def train(
    files: Annotated[list[Path], typer.Argument(help=FILES_HELP)],
    topics: TopicCount = None,
    encoder: EncoderName = None,
    name: Annotated[str | None, typer.Option(help="The model's name; by default its alias or file.")] = None,
    alias: Annotated[
        str | None,
        typer.Option(help="A name for its id. If one is in use, topics keep their indexes and labels."),
    ] = None,
    category: Annotated[
        list[str] | None, typer.Option(help='A topic of your own: "NAME", or "NAME: description". Repeat it.')
    ] = None,
    label_field: Annotated[
        str | None, typer.Option(help="A column that has the categories of some documents.")
    ] = None,
    others: Annotated[
        bool | None, typer.Option(help="Whether text that fits no category makes further topics.")
    ] = None,
    read: ReadChoices = None,
    options: MoreOptions = "{}",
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Upload a file, train a model on it, and print the topics."""
    with connect(url, key) as client:
        name = name or (None if alias else files[0].name[:200])
        named = (each.partition(": ") for each in category or [])
        categories = [{"label": label, "description": description or None} for label, _, description in named]
        own: Json = {"categories": categories or None, "label_field": label_field, "others": others}
        request = parse_options(options, name=name, topics=topics, encoder=encoder, alias=alias, **own)
        model = train_on(client, upload(client, files, parse_choices(read)), request)
        print_topics(model)
        tell_about_model(model)
        tell_flagged(model)
        tell(f"Explore it at {model.url}")


def upload(client: Client, files: list[Path], choices: Json) -> Corpus:
    """Upload files, and say how they were read."""
    corpus = client.upload(files, **choices)
    tell(f"Read {corpus.summary}.")
    tell_warnings(corpus.info["warnings"])
    return corpus


def train_on(client: Client, corpus: Corpus, request: Json) -> Model:
    """Train a model, and say its id."""
    model = client.train(corpus, **request)
    tell(f"Trained {model.id} in {model.info['figures']['passes']} passes.")
    return model


def report(
    files: Annotated[list[Path], typer.Argument(help=FILES_HELP)],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The page; by default NAME-report.html, here.")
    ] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(help="A column to report on, such as a rating; by default the likeliest."),
    ] = None,
    topics: TopicCount = None,
    encoder: EncoderName = None,
    name: Annotated[str | None, typer.Option(help="The report's title; by default the file's name.")] = None,
    read: ReadChoices = None,
    options: MoreOptions = "{}",
    url: Annotated[
        str | None,
        typer.Option(envvar="CONTOPIC_URL", help="A service to keep the model; by default none is needed."),
    ] = None,
    key: Key = None,
) -> None:
    """Turn a file into one HTML page of its topics, to hand on. No service needs to be running."""
    stem = Path(files[0].name.removesuffix(".gz")).stem
    with connect(url, key) as client:
        output = output or Path(f"{stem}-report.html")
        check_writable(output)
        request = parse_options(options, name=name or stem[:200], topics=topics, encoder=encoder)
        corpus = upload(client, files, parse_choices(read))
        _check_fields(corpus, field or [])
        model = train_on(client, corpus, request)
        tell_about_model(model)
        tell_saved(model.report(output, field or []))
        if url:
            tell(f"Explore it at {model.url}")


def _check_fields(corpus: Corpus, fields: list[str]) -> None:
    """Refuse a misspelt field before the training, which a temporary service would not keep."""
    read_as = corpus.info["read_as"]
    if read_as["format"] not in ("csv", "xlsx") or read_as["files"] > 1:
        return  # Only a single table's header names all its fields.
    roles = (read_as["text_column"], read_as["id_column"])
    known = [column.removeprefix("meta.") for column in read_as["columns"] if column not in roles]
    if unknown := [field for field in fields if field not in known]:
        choices = ", ".join(map(repr, known[:50]))
        raise ContopicError(f"There is no column {unknown[0]!r} to report on. Use one of {choices}.")
