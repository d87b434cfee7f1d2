"""CSV, TSV and other separators: the ways to cut lines into cells, and which of them fits a file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.readers.formats.table_rows import SAMPLE_ROWS, TITLE_ROWS, extent, has_familiar_name, read_table
from engine.readers.read_options import NONE, OptionError, Quoting
from engine.readers.read_report import ReadReport, Records, TextFile
from engine.readers.upload_limits import UploadLimits

DELIMITERS = ["\t", ";", "|", ",", "\x1f", "^", "~"]
_QUOTING: dict[Quoting, dict[str, Any]] = {
    "doubled": {},
    "backslash": {"escapechar": "\\"},
    "single": {"quotechar": "'"},
    "none": {"quoting": csv.QUOTE_NONE},
}
# Text often holds these, so their writers quote: a quote that breaks the rules is a fault, not text.
_NEED_QUOTES = (",", ";")
ROW_CHARACTERS = 2 * UploadLimits.document_characters
csv.field_size_limit(UploadLimits.document_characters)
_SPELLED = {"tab": "\t", NONE: "\uffff"}
# Excel's way to name the delimiter.
DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]')


class BoundedCsvReader(Iterator[list[str]]):
    """csv.reader with a limit on a row, which quoted line breaks could make as long as the file."""

    def __init__(self, lines: Iterable[str], **dialect: Any) -> None:
        self.lines = self._characters = 0
        self._reader = csv.reader(map(self._count, lines), strict=True, **dialect)

    def __next__(self) -> list[str]:
        self._characters = 0
        return next(self._reader)

    def _count(self, line: str) -> str:
        self.lines += 1
        self._characters += len(line)
        if self._characters > ROW_CHARACTERS:
            raise InputError(
                f"The row at line {self.lines:,} is over the limit of {ROW_CHARACTERS:,} characters. "
                "Split it."
            )
        return line


class DialectFaults(NamedTuple):
    """How badly a dialect reads a whole file. Dialects are compared by these terms, in this order."""

    bad_rows: int
    joined_lines: int


@dataclass(frozen=True)
class Dialect:
    """A way to cut lines into cells."""

    delimiter: str
    quoting: Quoting = "doubled"
    spaced: bool = False

    def rows(self, lines: Iterable[str]) -> BoundedCsvReader:
        """The rows; a malformed one raises csv.Error."""
        delimiter = _SPELLED.get(self.delimiter, self.delimiter)
        return BoundedCsvReader(
            lines, delimiter=delimiter, skipinitialspace=self.spaced, **_QUOTING[self.quoting]
        )

    def sample(self, head: str) -> tuple[list[list[str]], bool]:
        """The first rows that are not blank, and whether their quotes were in order."""
        rows: list[list[str]] = []
        try:
            rows.extend(islice(filter(extent, self.rows(io.StringIO(head, ""))), SAMPLE_ROWS))
        except csv.Error as error:
            return rows, "end of data" in str(error)
        return rows, True

    def faults(self, text: TextFile) -> DialectFaults:
        """Reads all of a file, since its last row may be the first to hold a quote."""
        reader = self.rows(text.lines())
        widths: Counter[int] = Counter()
        misquoted = 0
        while True:
            try:
                widths.update(map(len, reader))
                break
            except csv.Error:
                misquoted += 1
        # In a single column any line looks like a row, so a cell of several lines is no sign of a fault.
        joined_lines = 0 if self.delimiter == NONE else reader.lines - widths.total()
        del widths[0]
        uneven = widths.total() - max(widths.values(), default=0)
        return DialectFaults(misquoted + uneven, joined_lines)

    def fit(self, head: str) -> tuple[bool, float]:
        """Whether this dialect finds a familiar header, and the share of rows below it that are as wide."""
        rows, _ = self.sample(head)
        wide = [index for index, row in enumerate(rows[:TITLE_ROWS]) if len(row) > 1]
        if not wide:
            return False, 0
        named = [index for index in wide if has_familiar_name(rows[index])]
        widths = Counter(len(row) for row in rows[(named or wide)[0] :])
        alike = max(count for width, count in widths.items() if width > 1)
        return bool(named), alike / (widths.total() + wide[0] / 2)


def find_delimiter(head: str) -> str:
    """The delimiter that makes the start of a file most like a table, or `none`."""
    present = [delimiter for delimiter in DELIMITERS if delimiter in head]
    fits = {delimiter: find_quoting(head, delimiter).fit(head) for delimiter in present}
    best = max(fits, key=lambda delimiter: fits[delimiter], default=NONE)
    named, share = fits.get(best, (False, 0))
    if named and share >= 0.3:
        return best
    first = Dialect(NONE, "none").sample(head)[0][:1]
    if first and best not in first[0][0] and has_familiar_name(first[0]) and (share < 0.9 or best == ","):
        return NONE
    return best if share > 0.6 else NONE


def find_quoting(head: str, delimiter: str) -> Dialect:
    """The first dialect whose quotes are in order at the start of a file."""
    first_row = next((row for row in Dialect(delimiter, "none").sample(head)[0] if len(row) > 1), [])
    plain = Dialect(delimiter, spaced=bool(first_row) and all(cell.startswith(" ") for cell in first_row[1:]))
    ways = (
        way
        for way in quotings(plain, head.splitlines)
        if way.quoting != "none" or delimiter not in _NEED_QUOTES
    )
    return next((way for way in ways if way.sample(head)[1]), plain)


def settle_quoting(text: TextFile, dialect: Dialect) -> Dialect:
    """The quoting that reads the whole file best; of equals, the commonest."""
    faults: dict[Dialect, DialectFaults] = {}
    for way in quotings(dialect, text.lines):
        if way.quoting != "none" or dialect.delimiter not in _NEED_QUOTES:
            faults[way] = way.faults(text)
            if not any(faults[way]):
                break
    return min(faults, key=faults.__getitem__)


def quotings(dialect: Dialect, lines: Callable[[], Iterable[str]]) -> Iterator[Dialect]:
    """The dialect with each quoting, but a rare one only if some line shows a sign of it."""
    edge = re.escape(_SPELLED.get(dialect.delimiter, dialect.delimiter))
    signs = {"backslash": re.compile(r'\\"'), "single": re.compile(f"'(?<![^{edge}]')[^']*{edge}")}
    for quoting in _QUOTING:
        if quoting not in signs or any(map(signs[quoting].search, lines())):
            yield replace(dialect, quoting=quoting)


def read_delimited(text: TextFile, report: ReadReport) -> Records:
    """The records of a delimited file."""
    head = text.head()
    declared = DECLARATION.match(head)
    options = report.options
    delimiter = options.delimiter or (declared[1] if declared else find_delimiter(head))
    dialect = find_quoting(head, delimiter)
    dialect = replace(dialect, quoting=options.quoting) if options.quoting else settle_quoting(text, dialect)
    report.read_as.delimiter, report.read_as.quoting = delimiter, dialect.quoting

    def rows() -> Iterator[list[str]]:
        number = 0
        try:
            for number, row in enumerate(dialect.rows(text.lines()), 1):
                yield [] if declared and number == 1 else row
        except csv.Error as error:
            cause = (
                f"Row {number + 1} of {text.file} has a misplaced or unclosed quote, or too long a cell "
                f"({error})."
            )
            raise _quoting_error(cause, text, dialect) from error

    return read_table(text.file, rows, report)


def _quoting_error(cause: str, text: TextFile, dialect: Dialect) -> OptionError:
    """Advises only a quoting with which all rows come out alike."""
    working = [way.quoting for way in quotings(dialect, text.lines) if not way.faults(text).bad_rows]
    advice = f", or set quoting={working[0]}" if working else ""
    options = {"quoting": working} if working else {}
    return OptionError(cause, f"Double the quotes inside quoted cells{advice}.", **options)
