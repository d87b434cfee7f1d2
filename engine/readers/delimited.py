"""CSV, TSV and other separators."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace

from engine.readers.dialects import Dialect, find_delimiter, find_quoting, quotings, settle_quoting
from engine.readers.errors import OptionError
from engine.readers.source import Records, Report, TextFile
from engine.readers.table import read_table

# Excel's way to name the delimiter.
DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]')


def read_delimited(text: TextFile, report: Report) -> Records:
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
