"""The arguments and options that several commands take."""

import json
from typing import Annotated

import typer

from client.contopic_client import ContopicError, Json
from client.contopic_client.base_client import DEFAULT_URL as DEFAULT_URL

FILES_HELP = (
    "CSV, xlsx, JSON, Parquet, text, PDF, Word, mail, chats, subtitles, citations, or an archive of them."
)

Url = Annotated[str, typer.Option(envvar="CONTOPIC_URL", help="Where the service runs.")]
Key = Annotated[str | None, typer.Option(envvar="CONTOPIC_KEY", help="An API key, if the service needs one.")]
ModelChoice = Annotated[
    str | None,
    typer.Option(
        "--model", "-m", envvar="CONTOPIC_MODEL", help="An id or alias; by default the newest model."
    ),
]
TopicNumber = Annotated[int, typer.Argument(min=0, help="A topic's index.")]
TopicCount = Annotated[
    int | None, typer.Option("--topics", "-t", help="How many; by default as many as the corpus shows.")
]
EncoderName = Annotated[
    str | None,
    typer.Option(help="A sentence encoder's name, or none for words alone; by default one for short texts."),
]
ReadChoices = Annotated[
    list[str] | None,
    typer.Option(metavar="CHOICE=VALUE", help="Override how the file is read: text_column=Review."),
]
MoreOptions = Annotated[
    str, typer.Option(metavar="JSON", help='More options of POST /v1/models: {"seed": 1}.')
]
NewLabel = Annotated[str | None, typer.Option(help="A label of your own for the new topic.")]


def parse_choices(pairs: list[str] | None) -> Json:
    """The read options that `--read` gives."""
    if not all("=" in pair for pair in pairs or []):
        raise ContopicError("--read takes CHOICE=VALUE, such as text_column=Review.")
    return dict(pair.split("=", 1) for pair in pairs or [])


def parse_options(text: str, **flags: object) -> Json:
    """The training options that `--options` gives, over those flags that are set."""
    try:
        return {name: value for name, value in flags.items() if value is not None} | {**json.loads(text)}
    except (ValueError, TypeError):
        raise ContopicError("""--options is not a JSON object. Write it as '{"seed": 1}'.""") from None
