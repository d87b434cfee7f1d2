"""Finds the rows of a table that sum up the rows above them, such as `Total,290,`. They are no documents.

A word alone proves nothing, since Total is also a firm and Average a verdict. The arithmetic must hold too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from engine.readers.columns.column_types import DecimalMark
from engine.readers.columns.numerals import parse_numeral
from engine.readers.read_report import ReadReport, Record, Records

_LABEL = re.compile(
    r"(?i)(?:\w+ ){0,2}(?:(?:sub|grand)?-?tota(?:l|ls|le|al|ux)|sum|summe|gesamt\w*|zwischensumme|somme|suma|"
    r"soma|summa|razem|celkem|toplam|итого?|всего|合計|合计|总计|小計|합계|average|avg|mean|count|mittelwert|"
    r"durchschnitt|moyenne|promedio|m[eé]dia|среднее|平均)(?: \w+){0,2}\.?:?"
)
LONGEST_LABEL, LABEL_WORDS = 40, 4
# A sum of fewer numbers than this may come out right by chance.
CONVINCING_TERMS = 5
_MARKS: tuple[DecimalMark, ...] = ("point", "comma")

# A column's name, with the decimal mark by which it is read: which one is right is not settled yet.
Reading = tuple[str, DecimalMark]


@dataclass
class ColumnSum:
    """The numbers so far in one column. `terms` leaves out the zeros, which any sum holds."""

    total: float = 0
    count: int = 0
    terms: int = 0
    largest: float = 0

    def add(self, number: float) -> None:
        self.total += number
        self.count += 1
        self.terms += number != 0
        self.largest = max(self.largest, number)

    def is_total(self, number: float, terms: int) -> bool:
        return self.terms >= terms and abs(number - self.total) < 0.0051

    def is_summary(self, number: float) -> bool:
        """Whether the number could be the column's total, mean or count, or the total of more rows."""
        if self.count < 2:
            return False
        is_mean = abs(number - self.total / self.count) < 0.051
        return self.is_total(number, 2) or is_mean or number == self.count or number > 2 * self.largest


Sums = dict[Reading, ColumnSum]


def without_summary_rows(source: Records, report: ReadReport) -> Records:
    """The records that are documents. The table is summed only once a row looks like a summary."""
    text_column = report.read_as.text_column or ""
    summaries = cache(lambda: _find_summaries(source, text_column))

    def records() -> Iterator[Record]:
        for place, record in source():
            if record and _is_candidate(record, text_column) and place.number in summaries():
                first, count = min(summaries()), len(summaries())
                report.warn(
                    f"Rows of {place.file} that sum up the rows above them are no documents, and were left "
                    f"out ({count:,}, the first is row {first})."
                )
            else:
                yield place, record

    return records


def _find_summaries(source: Records, text_column: str) -> set[int]:
    """The numbers of the rows. Labelled totals and subtotals count anywhere, and others at the end."""
    whole: Sums = defaultdict(ColumnSum)
    part: Sums = defaultdict(ColumnSum)
    found: set[int] = set()
    closing: set[int] = set()
    for place, record in source():
        if record is None:
            continue
        numbers = _numbers(record)
        is_candidate = _is_candidate(record, text_column)
        is_labelled = is_candidate and any(map(_is_label, record.values()))
        # A text such as `Total rubbish` needs more than a coincidence against it.
        all_fit = is_labelled and " " not in record.get(text_column, "") and _all_fit(numbers, whole, part)
        if is_labelled and _has_total(numbers, 2 if all_fit else CONVINCING_TERMS, whole, part):
            found.add(place.number)
            part.clear()
        elif all_fit or (is_candidate and _has_total(numbers, CONVINCING_TERMS, whole)):
            closing.add(place.number)
        else:
            closing.clear()
            for key, number in numbers.items():
                whole[key].add(number)
                part[key].add(number)
    return found | closing


def _has_total(numbers: dict[Reading, float], terms: int, *sums: Sums) -> bool:
    """Whether any of a row's numbers is the total of at least this many above it."""
    return any(each[key].is_total(number, terms) for key, number in numbers.items() for each in sums)


def _all_fit(numbers: dict[Reading, float], *sums: Sums) -> bool:
    """Whether a row has numbers, and each of them could sum up its column."""
    fitting = {
        key[0] for key, number in numbers.items() if any(each[key].is_summary(number) for each in sums)
    }
    return bool(fitting) and fitting == {column for column, _ in numbers}


def _is_candidate(record: dict[str, Any], text_column: str) -> bool:
    """Whether the row has no text of its own, and either a label or nothing but numbers."""
    text = record.get(text_column, "")
    if text != "" and not _is_label(text):
        return False
    cells = [cell for cell in record.values() if cell != ""]
    return any(map(_is_label, cells)) or all(parse_numeral(str(cell)) for cell in cells)


def _is_label(cell: Any) -> bool:
    is_short = type(cell) is str and len(cell) <= LONGEST_LABEL and cell.count(" ") < LABEL_WORDS
    return is_short and bool(_LABEL.fullmatch(cell.strip()))


def _numbers(record: dict[str, Any]) -> dict[Reading, float]:
    numbers: dict[Reading, float] = {}
    for column, cell in record.items():
        numeral = parse_numeral(cell) if type(cell) is str else None
        for mark in _MARKS:
            number = cell if type(cell) in (int, float) else numeral.value(mark) if numeral else None
            if number is not None:
                numbers[column, mark] = number
    return numbers
