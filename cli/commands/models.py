"""Commands that list models, and change what is stored with one: its names, marks, seeds and stop words."""

from typing import Annotated, Literal

import typer
from rich.table import Column

from cli.commands.options import DEFAULT_URL, Key, ModelChoice, TopicNumber, Url
from cli.commands.session import connect
from cli.commands.terminal import local_time, print_table, results, tell
from cli.commands.topics import print_topics
from client.contopic_client import Json
from client.contopic_client.display import printable


def models(
    corpus: Annotated[str | None, typer.Option(help="Only the models of the corpus with this id.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many at most.")] = 20,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """List models, the newest first, with their aliases and where each came from."""
    with connect(url, key) as client:
        aliases = list(client.connection.every("/v1/aliases"))
        found = client.request("GET", "/v1/models", limit=limit, corpus_id=corpus)["items"]
        columns = [Column("Model", no_wrap=True), Column("Created", no_wrap=True), Column("Name")]
        print_table([*columns, Column("Aliases"), Column("Origin")], [_row(info, aliases) for info in found])


def rename(
    name: Annotated[
        str, typer.Argument(help='The new name. For a topic, "" brings the automatic label back.')
    ],
    topic: Annotated[int | None, typer.Option(min=0, help="Rename this topic, not the model.")] = None,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Give a model, or one of its topics, a name of your own."""
    with connect(url, key) as client:
        found = client.model(model)
        if topic is None:
            found.rename(name or None)
            tell(f"Renamed {found.id}.")
        else:
            found.rename_topic(topic, name or None)
            print_topics(found, only={topic})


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


def _row(info: Json, aliases: list[Json]) -> list[str]:
    own = " ".join(alias["name"] for alias in aliases if alias["model_id"] == info["id"])
    origin = info["origin"].replace("replaced", "retrained")
    if info["parent_id"]:
        origin += f" from {info['parent_id']}"
    outcome = origin if info["status"] == "succeeded" else info["status"]
    return [info["id"], local_time(info["created_at"]), info["name"] or "", own, outcome]
