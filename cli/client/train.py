"""`contopic train`."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from cli.client.connection import Connection, Json, connect
from cli.client.failures import Failure
from cli.client.options import DEFAULT_URL, Key, Url
from cli.client.progress import follow, progress_bar
from cli.client.terminal import tell
from cli.client.topics import print_topics


def train(
    files: Annotated[
        list[Path], typer.Argument(help="CSV, xlsx, JSON, Parquet, text, or an archive of them.")
    ],
    topics: Annotated[
        int | None, typer.Option("--topics", "-t", help="How many; by default up to 20.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The model's name; by default its alias or file.")] = None,
    alias: Annotated[
        str | None, typer.Option(help="A name to stand for its id; one in use is moved.")
    ] = None,
    read: Annotated[
        list[str] | None,
        typer.Option(metavar="CHOICE=VALUE", help="Override how the file is read: text_column=Review."),
    ] = None,
    options: Annotated[
        str, typer.Option(metavar="JSON", help='More options of POST /v1/models: {"seed": 1}.')
    ] = "{}",
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Upload a file, train a model on it, and print the topics."""
    with connect(url, key) as service:
        request = {"name": name or alias or files[0].name[:200], "topics": topics} | _parse_options(options)
        corpus = _finish(service, "/v1/corpora", _upload(service, files, _parse_choices(read or [])))
        tell(_describe_corpus(corpus))
        ordered = service.json("POST", "/v1/models", json=request | {"corpus_id": corpus["id"]})
        model = _finish(service, "/v1/models", ordered)
        tell(f"Trained {model['id']} in {model['figures']['passes']} passes.")
        if alias:
            service.json("PUT", f"/v1/aliases/{quote(alias, safe='')}", json={"model_id": model["id"]})
        print_topics(service, f"/v1/models/{model['id']}")
        tell(f"Explore it at {service.base_url.copy_with(userinfo=b'')}#/models/{model['id']}")


def _parse_options(text: str) -> Json:
    try:
        return {**json.loads(text)}
    except (ValueError, TypeError):
        raise Failure("""--options is not a JSON object. Write it as '{"seed": 1}'.""") from None


def _parse_choices(pairs: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise Failure("--read takes CHOICE=VALUE, such as text_column=Review.")
    return dict(pair.split("=", 1) for pair in pairs)


def _upload(service: Connection, files: list[Path], choices: dict[str, str]) -> Json:
    if folder := next(filter(Path.is_dir, files), None):
        raise Failure(f"{folder} is a folder. Name its files, or a zip or tar of it.")
    with progress_bar() as bar, ExitStack() as stack:
        opened = [stack.enter_context(bar.open(file, "rb", description="uploading")) for file in files]
        parts = [("file", (file.name, content)) for file, content in zip(files, opened, strict=True)]
        return service.json("POST", "/v1/corpora", params=choices, files=parts)


def _finish(service: Connection, collection: str, accepted: Json) -> Json:
    """A corpus or a model, once its job has made it."""
    follow(service, accepted["job_id"])
    made = service.json("GET", f"{collection}/{accepted['id']}")
    for warning in made["warnings"]:
        tell(f"Warning: {warning}", "yellow")
    return made


def _describe_corpus(corpus: Json) -> str:
    read_as = corpus["read_as"]
    roles = ("text_column", "title_column", "id_column", "date_column")
    choices = [f"{choice}={read_as[choice]}" for choice in ("format", *roles) if read_as[choice]]
    return f"Read {corpus['documents']:,} documents ({', '.join(choices)})."
