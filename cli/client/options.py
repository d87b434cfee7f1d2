"""The options that several commands take."""

from typing import Annotated

import typer

DEFAULT_URL = "http://127.0.0.1:8000"

Url = Annotated[str, typer.Option(envvar="CONTOPIC_URL", help="Where the service runs.")]
Key = Annotated[str | None, typer.Option(envvar="CONTOPIC_KEY", help="An API key, if the service needs one.")]
Model = Annotated[
    str | None,
    typer.Option(
        "--model", "-m", envvar="CONTOPIC_MODEL", help="An id or alias; by default the newest model."
    ),
]
