"""`contopic topics`."""

from typing import Annotated

import typer
from rich.table import Column

from cli.client.connection import Connection, connect
from cli.client.options import DEFAULT_URL, Key, Model, Url
from cli.client.terminal import print_table

WORDS = 8


def topics(
    model: Model = None,
    words: Annotated[int, typer.Option(min=1, max=1000, help="How many words for each topic.")] = WORDS,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print a model's topics."""
    with connect(url, key) as service:
        print_topics(service, service.model_path(model), words)


def print_topics(service: Connection, model_path: str, words: int = WORDS) -> None:
    """Print a row for each topic, the largest first."""
    items = service.json("GET", f"{model_path}/topics", params={"words": words})["items"]
    columns = [
        Column("Topic", justify="right"),
        Column("Share", justify="right"),
        Column("Label", style="bold"),
    ]
    rows = [
        [str(it["index"]), f"{it['share']:.1%}", it["label"], " ".join(word["word"] for word in it["words"])]
        for it in sorted(items, key=lambda topic: -topic["share"])
    ]
    print_table([*columns, Column("Words")], rows)
