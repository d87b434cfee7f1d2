"""`contopic train`."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.options import (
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
from cli.commands.session import connect
from cli.commands.terminal import tell
from cli.commands.topics import print_topics
from client.contopic_client import Client, Corpus, Json, Model

VERDICT_STYLES = {"good": "green", "fair": "yellow", "poor": "red"}


def train(
    files: Annotated[list[Path], typer.Argument(help=FILES_HELP)],
    topics: TopicCount = None,
    encoder: EncoderName = None,
    name: Annotated[str | None, typer.Option(help="The model's name; by default its alias or file.")] = None,
    alias: Annotated[
        str | None,
        typer.Option(help="A name for its id. If one is in use, topics keep their indexes and labels."),
    ] = None,
    read: ReadChoices = None,
    options: MoreOptions = "{}",
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Upload a file, train a model on it, and print the topics."""
    with connect(url, key) as client:
        name = name or (None if alias else files[0].name[:200])
        request = parse_options(options, name=name, topics=topics, encoder=encoder, alias=alias)
        model = train_on(client, upload(client, files, parse_choices(read)), request)
        print_topics(model)
        tell_of(model)
        tell_flagged(model)
        tell(f"Explore it at {model.url}")


def upload(client: Client, files: list[Path], choices: Json) -> Corpus:
    """Upload files, and say how they were read."""
    corpus = client.upload(files, **choices)
    tell(f"Read {corpus.summary}.")
    _warn(corpus.info["warnings"])
    return corpus


def train_on(client: Client, corpus: Corpus, request: Json) -> Model:
    """Train a model, and say its id."""
    model = client.train(corpus, **request)
    tell(f"Trained {model.id} in {model.info['figures']['passes']} passes.")
    return model


def tell_of(model: Model) -> None:
    """Say what a new model is, what changed from its parent, what is in doubt, and how good it is."""
    tell(model.summary)
    if model.changes:
        tell(f"Changes from {model.info['parent_id']}:")
    for change in model.changes:
        tell(f"- {change}")
    verdict = model.info["verdict"]
    told = [*model.changes, *([verdict["summary"]] if verdict else [])]
    _warn([warning for warning in model.info["warnings"] if not any(each in warning for each in told)])
    if verdict:
        tell(f"Verdict: {verdict['level']}. {model.verdict}", VERDICT_STYLES[verdict["level"]])


def tell_flagged(model: Model) -> None:
    """Name the topics that the verdict has flagged, if there is one."""
    if model.verdict and (flagged := sorted({finding["topic"] for finding in model.findings()})):
        tell(f"Flagged topics: {', '.join(map(str, flagged))}. `contopic findings` says why.")


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        tell(f"Warning: {warning}", "yellow")
