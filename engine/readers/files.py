"""A file of an upload, as bytes or as text."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from posixpath import splitext
from typing import IO, Self

import chardet

from engine.readers.read_options import OptionError

BLOCK, EVIDENCE_BLOCKS = 4096, 256
STRETCH = 64 * BLOCK


def encoding_of(evidence: bytes) -> str | None:
    """The encoding of these bytes. Latin-9 is left out: it ties with Windows-1252, which is far commoner."""
    options: dict = {"compat_names": False, "prefer_superset": True, "exclude_encodings": ["iso8859-15"]}
    return chardet.detect(evidence, max_bytes=BLOCK * EVIDENCE_BLOCKS, **options)["encoding"]


def _is_telling(data: bytes) -> bool:
    """UTF-16 and ISO-2022 can be all ASCII bytes, but for their NULs and escapes."""
    return not data.isascii() or b"\0" in data or (b"\x1b" in data and b"\x1b$" in data)


@dataclass(frozen=True)
class File:
    """A file of an upload. `name` is its path inside its archive, or the name that it was uploaded under.

    `archive` is the name of the archive that held it, if any.
    """

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None
    archive: str = ""

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> Self:
        """The file on disk at `path`."""
        return cls(path.name if name is None else name, path.stat().st_size, lambda: path.open("rb"), path)

    def __str__(self) -> str:
        return self.name or "the upload"

    @property
    def suffix(self) -> str:
        """The extension, in lower case and without the dot."""
        return splitext(self.name)[1][1:].lower()

    def head(self, size: int = 512) -> bytes:
        """The first bytes."""
        with self.open() as stream:
            return stream.read(size)

    @cached_property
    def encoding(self) -> str | None:
        """The encoding, judged on the parts that are not plain ASCII; None for a binary file."""
        with self.open() as stream:
            stretches = (each for each in iter(partial(stream.read, STRETCH), b"") if _is_telling(each))
            blocks = (each[at : at + BLOCK] for each in stretches for at in range(0, len(each), BLOCK))
            evidence = b"".join(islice((block for block in blocks if _is_telling(block)), EVIDENCE_BLOCKS))
        return encoding_of(evidence) if evidence else "utf-8"

    @contextmanager
    def text(self, encoding: str, newline: str | None = None) -> Iterator[io.TextIOWrapper]:
        """The file, decoded."""
        try:
            with io.TextIOWrapper(self.open(), encoding, newline=newline) as stream:
                yield stream
        except UnicodeError as error:
            raise OptionError(
                f"Some bytes of {self} are not {encoding}.", "Save it as UTF-8, or set encoding.", encoding=[]
            ) from error
