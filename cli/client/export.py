"""`contopic export`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import httpx
import typer

from cli.client.connection import connect
from cli.client.failures import Failure
from cli.client.options import DEFAULT_URL, Key, Model, Url
from cli.client.terminal import tell

# The formats of each export; the first is its default.
FORMATS = {
    "theta": ("csv", "parquet"),
    "tags": ("csv", "parquet"),
    "phi": ("csv", "parquet", "npz"),
    "pyldavis": ("json",),
    "model": ("contopic",),
}


def export(
    what: Annotated[
        Literal["theta", "tags", "phi", "pyldavis", "model"],
        typer.Argument(help="theta has a row for each document, tags for each token, phi for each word."),
    ],
    output: Annotated[
        Path | None,
        typer.Argument(help="The file, whose extension picks the format; by default standard output."),
    ] = None,
    model: Model = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Download a model's results, or the model itself."""
    with connect(url, key) as service:
        formats = FORMATS[what]
        if output is None and what == "model":
            raise Failure("A model is not text. Name a file for it, such as my.contopic.")
        format = output.suffix[1:].lower() if output and len(formats) > 1 else formats[0]
        if format not in formats:
            raise Failure(f"The name of a file for {what} ends in .{' or .'.join(formats)}.")
        path = f"{service.model_path(model)}/{what if what == 'phi' else f'exports/{what}'}"
        with service.answer("GET", path, params={"format": format} if len(formats) > 1 else None) as response:
            if output:
                _save(response, output)
            else:
                sys.stdout.buffer.writelines(response.iter_bytes())


def _save(response: httpx.Response, output: Path) -> None:
    """A download that breaks leaves an earlier file as it was."""
    if not output.parent.is_dir():
        raise Failure(f"There is no folder {output.parent}. Create it first.")
    with TemporaryDirectory(dir=output.parent) as folder:
        draft = Path(folder, output.name)
        with draft.open("wb") as file:
            file.writelines(response.iter_bytes())
        draft.replace(output)
    tell(f"Saved {output} ({output.stat().st_size:,} bytes).")
