"""Counts what each column's cells look like, over all rows and in bounded memory."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from engine.readers.columns.date_layouts import could_be_date
from engine.readers.columns.numerals import LONGEST_NUMERAL, Numeral, parse_numeral
from engine.readers.upload_limits import UploadLimits

# Enough for every rating from 1.00 to 5.00.
KEPT_CELLS = 512
KEPT_UNITS = 20
# A float holds any whole number of this many digits.
EXACT_DIGITS = 15
PHONE_DIGITS = 7
NO_ANSWERS = frozenset([
    "", "-", "--", "–", "—", ".", "?", "n/a", "n.a.", "na", "#n/a", "nan", "null", "none", "nil", "unknown",
    "not applicable", "no answer", "don't know", "k.a.", "нет",
])  # fmt: skip
# What surveys write for no answer. They are counted even where a column has too many values to keep.
NEGATIVE_CODES = (-1, -2, -7, -8, -9, -77, -88, -98, -99, -999, -9999)
POSITIVE_CODES = (9, 77, 88, 97, 98, 99, 999, 9999)
_WATCHED = frozenset(
    cell for code in NEGATIVE_CODES for cell in (code, str(code), f"{code}.0", f"{code},0", f"{code}.00")
)
_LEADING_ZERO = re.compile(r"(?<![\d.,])0")
_NINES = str.maketrans("012345678\1", "9" * 9 + "0")
_FIGURE = re.compile(r"\d")
_VERSION = re.compile(r"[vV]?\d+\.\d\d?\.\d+")


class ColumnCensus:
    """What one column's cells look like.

    `cells` counts its first `KEPT_CELLS` distinct cells, and `is_complete` says whether those are all.
    The other counts are of all cells. `marks` counts the numerals that only a decimal "point" or "comma" can
    read, and those that "either" reads, each as another number. `widths` counts whole numbers by length, and
    `unread` the cells that have figures and are no numeral, such as `5 or more`.
    """

    def __init__(self) -> None:
        self.cells: Counter[str | float] = Counter()
        self.is_complete = True
        self.answers = self.numerals = self.unread = 0
        self.negatives = self.punctuated = self.codes = self.date_like = 0
        self.units: Counter[str] = Counter()
        self.marks: Counter[str] = Counter()
        self.widths: Counter[int] = Counter()
        self.two_ways: str | None = None

    @property
    def hardly_repeats(self) -> bool:
        return 2 * len(self.cells) > self.cells.total()

    def add(self, cells: list[Any]) -> None:
        """Count further cells."""
        if not set(map(type, cells)) <= {str, int, float, type(None)}:
            cells = [cell if type(cell) in (str, int, float, type(None)) else repr(cell) for cell in cells]
        counts = Counter(cells)
        del counts[None], counts[""]
        self._keep(counts)
        texts = {cell: count for cell, count in counts.items() if type(cell) is str}
        numbers = {repr(cell).removesuffix(".0"): n for cell, n in counts.items() if type(cell) is not str}
        for text, count in _by_shape(texts).items():
            self._count(text, count, is_typed=False)
        for text, count in _by_shape(numbers).items():
            self._count(text, count, is_typed=True)
        if self.marks["either"] and not self.two_ways:
            self.two_ways = next((text for text in texts if _mark(parse_numeral(text)) == "either"), None)

    def _keep(self, counts: Counter) -> None:
        for cell in counts.keys() & self.cells.keys():
            self.cells[cell] += counts[cell]
        new = (cell for cell in counts if cell not in self.cells)
        for cell in [*islice(new, KEPT_CELLS + 1)] if self.is_complete else ():
            if len(self.cells) >= KEPT_CELLS:
                self.is_complete = False
                break
            is_long = type(cell) is str and len(cell) > LONGEST_NUMERAL
            self.cells[f"{cell[:LONGEST_NUMERAL]}…{hash(cell)}" if is_long else cell] += counts[cell]
        for cell in (counts.keys() & _WATCHED) - self.cells.keys():
            self.cells[cell] = counts[cell]

    def _count(self, text: str, count: int, is_typed: bool) -> None:
        if is_no_answer(text):
            return
        self.answers += count
        if len(text) > LONGEST_NUMERAL:
            return
        self.date_like += count * could_be_date(text)
        numeral = parse_numeral(text)
        mark = _mark(numeral)
        if numeral is None or mark is None:
            self.unread += count * bool(_FIGURE.search(text))
            self.codes += count * bool(_VERSION.fullmatch(text))
            return
        self.numerals += count
        self.negatives += count * (numeral.sign == "-")
        if numeral.unit in self.units or len(self.units) < KEPT_UNITS:
            self.units[numeral.unit] += count
        # Phone numbers are grouped by spaces, as thousands are. Saved as floats, they get `.0` or `E+11`.
        digits = numeral.figures.replace(" ", "").removesuffix(".0")
        if digits.isdecimal():
            self.widths[len(digits)] += count
        elif "e" not in digits.lower():
            self.punctuated += count
        if mark and not is_typed:
            self.marks[mark] += count
        self.codes += count * _is_code(numeral)


def take_census(batches: Iterable[list[dict[str, Any]]]) -> dict[str, ColumnCensus]:
    """The census of each column in these batches of documents' metadata, in order of first use."""
    census: dict[str, ColumnCensus] = {}
    for metas in batches:
        add_to_census(census, metas)
    return census


def add_to_census(census: dict[str, ColumnCensus], metas: list[dict[str, Any]]) -> None:
    """Count further documents. Only release 0.1.0 stored more columns than the limit."""
    for name, cells in by_column(metas).items():
        if name not in census and len(census) < UploadLimits.columns:
            census[name] = ColumnCensus()
        if name in census:
            census[name].add(cells)


def by_column(metas: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """Each column with the cells that it has. Records with the same keys are turned over in one step."""
    records: dict[tuple[str, ...], list] = defaultdict(list)
    columns: dict[str, list[Any]] = defaultdict(list)
    for meta in metas:
        records[tuple(meta)].append(meta.values())
    for names, rows in records.items():
        for name, cells in zip(names, zip(*rows, strict=True), strict=True):
            columns[name] += cells
    return columns


def is_no_answer(text: str) -> bool:
    """Whether a cell only says that there is no value, as `n/a` does."""
    return len(text) <= LONGEST_NUMERAL and text.strip().lower() in NO_ANSWERS


def _by_shape(counts: Mapping[str, int]) -> Mapping[str, int]:
    """Many distinct texts are counted by shape, such as `$9,999.99`, which is a hundred times less work.

    A shape keeps its leading zeros. Stored cells hold no NUL, so all are translated as one text.
    """
    if len(counts) <= KEPT_CELLS:
        return counts
    joined = "\0".join([text[: LONGEST_NUMERAL + 1] for text in counts])
    shapes: Counter[str] = Counter()
    translated = _LEADING_ZERO.sub("\1", joined).translate(_NINES).split("\0")
    for shape, count in zip(translated, counts.values(), strict=True):
        shapes[shape] += count
    return shapes


def _mark(numeral: Numeral | None) -> str | None:
    """The decimal mark that reads a numeral: "" if it doesn't matter, and None if neither does."""
    if numeral is None:
        return None
    point, comma = numeral.value("point"), numeral.value("comma")
    if point is None or comma is None:
        return "point" if point is not None else "comma" if comma is not None else None
    return "" if point == comma else "either"


def _is_code(numeral: Numeral) -> bool:
    """Nobody writes an amount as `007` or `+447700900001`, and a float cannot hold all of a longer one."""
    digits = numeral.figures.replace(" ", "")
    if not digits.isdecimal() or numeral.unit or numeral.label:
        return False
    is_phone = numeral.sign == "+" and len(digits) >= PHONE_DIGITS
    return is_phone or len(digits) > EXACT_DIGITS or (len(digits) > 1 and digits.startswith("0"))
