"""CSV, TSV and other separators."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from engine.errors import InputError
from engine.readers import header
from engine.readers.limits import Limits
from engine.readers.options import NONE
from engine.readers.source import Records, Report, TextFile
from engine.readers.table import read_table

DELIMITERS = ["\t", ";", "|", ",", "\x1f", "^", "~"]
_QUOTING: dict[str, dict[str, Any]] = {
    "doubled": {},
    "backslash": {"escapechar": "\\"},
    "none": {"quoting": csv.QUOTE_NONE},
}
# Excel's way to name the delimiter.
DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]')
csv.field_size_limit(Limits.document_characters)
_SPELLED = {"tab": "\t", NONE: "\uffff"}


@dataclass(frozen=True)
class Dialect:
    """A way to cut lines into cells."""

    delimiter: str
    quoting: str = "doubled"
    spaced: bool = False

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """The rows; a malformed one raises csv.Error."""
        delimiter = _SPELLED.get(self.delimiter, self.delimiter)
        return csv.reader(
            lines, delimiter=delimiter, strict=True, skipinitialspace=self.spaced, **_QUOTING[self.quoting]
        )

    def sample(self, head: str) -> tuple[list[list[str]], bool]:
        """The first rows that are not blank, and whether their quotes were in order."""
        rows: list[list[str]] = []
        try:
            rows.extend(islice(filter(header.extent, self.rows(io.StringIO(head, ""))), header.SAMPLE_ROWS))
        except csv.Error as error:
            return rows, "end of data" in str(error)
        return rows, True

    def fit(self, head: str) -> tuple[bool, float]:
        """Whether this dialect finds a familiar header, and the share of rows below it that are as wide."""
        rows, _ = self.sample(head)
        wide = [index for index, row in enumerate(rows[: header.TITLE_ROWS]) if len(row) > 1]
        if not wide:
            return False, 0
        named = [index for index in wide if header.has_familiar_name(rows[index])]
        widths = Counter(len(row) for row in rows[(named or wide)[0] :])
        alike = max(count for width, count in widths.items() if width > 1)
        return bool(named), alike / (widths.total() + wide[0] / 2)


def read_delimited(text: TextFile, report: Report) -> Records:
    """The records of a delimited file."""
    head = text.head()
    declared = DECLARATION.match(head)
    options = report.options
    delimiter = options.delimiter or (declared[1] if declared else find_delimiter(head))
    dialect = _find_quoting(head, delimiter, options.quoting)
    report.read_as.delimiter = delimiter
    report.read_as.quoting = dialect.quoting  # type: ignore[assignment]

    def rows() -> Iterator[list[str]]:
        number = 0
        try:
            for number, row in enumerate(dialect.rows(text.lines()), 1):
                yield [] if declared and number == 1 else row
        except csv.Error as error:
            raise InputError(
                f"Row {number + 1} of {text.file} has a misplaced or unclosed quote, or too long a cell "
                f"({error}). Double the quotes inside quoted cells, or set quoting=none."
            ) from error

    return read_table(text.file, rows, report)


def find_delimiter(head: str) -> str:
    """The delimiter that makes the start of a file most like a table, or `none`."""
    present = [delimiter for delimiter in DELIMITERS if delimiter in head]
    fits = {delimiter: _find_quoting(head, delimiter).fit(head) for delimiter in present}
    best = max(fits, key=lambda delimiter: fits[delimiter], default=NONE)
    named, share = fits.get(best, (False, 0))
    if named and share >= 0.3:
        return best
    first = Dialect(NONE, "none").sample(head)[0][:1]
    if (
        first
        and best not in first[0][0]
        and header.has_familiar_name(first[0])
        and (share < 0.9 or best == ",")
    ):
        return NONE
    return best if share > 0.6 else NONE


def _find_quoting(head: str, delimiter: str, quoting: str | None = None) -> Dialect:
    """Quotes that break the rules are ordinary text only where no writer would need them."""
    tolerant = delimiter not in (",", ";")
    ways = [quoting] if quoting else ["doubled", *["backslash"] * ('\\"' in head), *["none"] * tolerant]
    first_row = next((row for row in Dialect(delimiter, "none").sample(head)[0] if len(row) > 1), [])
    spaced = bool(first_row) and all(cell.startswith(" ") for cell in first_row[1:])
    dialects = [Dialect(delimiter, way, spaced) for way in ways]
    return next((dialect for dialect in dialects if dialect.sample(head)[1]), dialects[0])
