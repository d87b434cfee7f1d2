"""What every format's reader works with: the report that it fills in, its file, and the records it yields."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TextIO

from engine.errors import InputError
from engine.readers.files import File
from engine.readers.read_options import ReadAs, ReadOptions
from engine.readers.upload_limits import UploadLimits

LONGEST_OPENING = 200


class Place(NamedTuple):
    """Where a record stands, such as row 7 of reviews.csv."""

    file: File
    unit: str
    number: int

    def __str__(self) -> str:
        return f"{self.unit} {self.number} of {self.file}" if self.unit else str(self.file)


# A record is a row's cells by column name; None stands for a blank row.
Record = tuple[Place, dict[str, Any] | None]
# Calling it reads the records from the start.
Records = Callable[[], Iterator[Record]]
# The cells of each column that are not blank, in the first rows.
ColumnSample = dict[str, list[Any]]
# Reads all the cells of one column.
ColumnCells = Callable[[str], Iterator[Any]]


class SettledChoices(NamedTuple):
    """Of the corpus that an upload joins: how it was read, what was asked, and all its documents ever."""

    read_as: ReadAs
    options: ReadOptions
    documents: int


@dataclass
class ReadReport:
    """What the user asked for, and what reading has found so far.

    `size` is about what the documents so far take to store. `textless` says why a file gave no text,
    and `textless_pages` which pages of another gave none.
    """

    options: ReadOptions
    limits: UploadLimits
    read_as: ReadAs = field(default_factory=ReadAs.model_construct)
    warnings: list[str] = field(default_factory=list)
    size: int = 0
    textless: dict[File, str] = field(default_factory=dict)
    textless_pages: dict[File, list[int]] = field(default_factory=dict)
    settled: SettledChoices | None = None

    def warn(self, warning: str) -> None:
        """Notes a warning once; an archive of a thousand odd files doesn't give a thousand."""
        if warning not in self.warnings and len(self.warnings) < 50:
            self.warnings.append(warning)

    def doubt(self, option: str, candidates: list[str], warning: str) -> None:
        """Notes that an option could have had any of these values."""
        self.read_as.candidates[option] = candidates
        self.warn(warning)


@dataclass(frozen=True)
class TextFile:
    """A file whose encoding is settled."""

    file: File
    encoding: str
    limits: UploadLimits

    @classmethod
    def of(cls, file: File, report: ReadReport) -> "TextFile":
        """Settles the encoding, and refuses a file that is not text."""
        encoding = report.options.encoding or file.encoding
        if encoding is None:
            raise InputError(
                f"{file} is neither text nor a format that can be read. Upload CSV, xlsx, JSON, Parquet, "
                "PDF, docx or plain text."
            )
        if not report.options.encoding and not encoding.startswith("utf"):
            report.warn(f"The text is not UTF-8 and was read as {encoding}. If it looks wrong, set encoding.")
        if report.read_as.encoding in (None, "utf-8"):
            report.read_as.encoding = encoding
        return cls(file, encoding, report.limits)

    def open(self, newline: str | None = None) -> AbstractContextManager[TextIO]:
        """The decoded stream."""
        return self.file.text(self.encoding, newline)

    def head(self, characters: int = 1 << 18) -> str:
        """The start of the text, with line ends as they are."""
        with self.open("") as stream:
            return stream.read(characters)

    def lines(self) -> Iterator[str]:
        """The lines, each ending in a line feed however the file ends them."""
        longest = self.limits.document_characters
        with self.open() as stream:
            for number, line in enumerate(iter(partial(stream.readline, longest + 2), ""), 1):
                if len(line) > longest + 1:
                    self.limits.check("document_characters", len(line), Place(self.file, "line", number))
                yield line

    def runs(self, opening: re.Pattern[str]) -> Iterator[tuple[Place, re.Match[str], list[str]]]:
        """Each line that starts with `opening`: its match, and the text up to the next such line."""
        run, size = None, 0
        for number, line in enumerate(self.lines(), 1):
            if found := opening.match(line[:LONGEST_OPENING]):
                if run:
                    yield run
                run, size = (Place(self.file, "line", number), found, [line[found.end() :]]), len(line)
            elif run:
                run[2].append(line)
                self.limits.check("document_characters", size := size + len(line), run[0])
        if run:
            yield run
