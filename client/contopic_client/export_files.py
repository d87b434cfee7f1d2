"""A model's exports as files."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from .errors import ContopicError

ExportKind = Literal["documents", "mentions", "tags", "words", "theta", "phi", "report", "pyldavis", "model"]

# These two are the tables of θ and Φ, with the topics' labels.
WITH_NAMES = {"documents": "theta", "words": "phi"}

# The formats that an export has a choice of; the first is its default.
FORMATS = {
    "theta": ("csv", "parquet", "xlsx"),
    "mentions": ("csv", "parquet", "xlsx"),
    "tags": ("csv", "parquet", "xlsx"),
    "phi": ("csv", "parquet", "xlsx", "npz"),
}


def format_of(what: ExportKind, file: Path | None) -> str | None:
    """The format that a file's extension names; None for an export that has only one."""
    if not (formats := FORMATS.get(WITH_NAMES.get(what, what))):
        return None
    format = file.suffix[1:].lower() if file else formats[0]
    if format not in formats:
        raise ContopicError(f"The name of a file for {what} ends in .{' or .'.join(formats)}.")
    return format


def check_writable(file: Path) -> None:
    """Refuse a path that is a folder, or that lies in a folder that does not exist."""
    if not file.parent.is_dir():
        raise ContopicError(f"There is no folder {file.parent}. Create it first.")
    if file.is_dir():
        raise ContopicError(f"{file} is a folder. Name a file.")


def save(pieces: Iterable[bytes], file: Path) -> None:
    """Write a download to a file, which is replaced only once the download is whole."""
    with TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, file.name)
        with draft.open("wb") as opened:
            opened.writelines(pieces)
        draft.replace(file)
