"""Reads a column's cells by its type. Every answer takes its numbers and its groups from here."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

import msgspec

from engine.readers.columns.column_types import ColumnType
from engine.readers.columns.dates import DateReader
from engine.readers.columns.numerals import parse_numeral, shortest

_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?")


class CellReader:
    """What the cells of one column mean. The cells themselves are stored and exported as they came."""

    def __init__(self, type: ColumnType) -> None:
        self.type = type
        self._dates = DateReader(type.date_order, type.date_language)
        self._missing = frozenset(type.missing or ())

    def text(self, cell: Any) -> str | None:
        """A cell as text, or None if it is blank. A float is spelled with the column's decimal mark."""
        if cell is None or isinstance(cell, str):
            return cell if cell and not cell.isspace() else None
        if type(cell) is float:
            return repr(cell).replace(".", ",") if self.type.decimal == "comma" else repr(cell)
        return msgspec.json.encode(cell).decode()

    def number(self, cell: Any) -> float | None:
        """The number in a cell; None for a blank, a word, another unit, or a code for no answer."""
        numeral = parse_numeral(self.text(cell) or "")
        number = numeral.value(self.type.decimal or "point") if numeral else None
        if numeral is None or number is None or number in self._missing:
            return None
        if self.type.kind == "rating" and self.type.scale:
            low, high = self.type.scale
            number = number * high / numeral.out_of if numeral.out_of not in (None, 0, high) else number
            return number if low <= number <= high else None
        return number if numeral.unit in ("", self.type.unit or numeral.unit) else None

    def moment(self, cell: Any) -> datetime | None:
        """The date in a cell, in UTC."""
        return None if cell is None else self._dates.read(cell)

    def key(self, text: str) -> str | None:
        """What all spellings of one value have in common; None for a blank, or a code for no answer.

        A word among numbers or dates is a value of its own.
        """
        if self.type.is_numeric and (numeral := parse_numeral(text)):
            if (number := self.number(text)) is not None:
                return shortest(number)
            if self.type.kind == "rating" or numeral.value(self.type.decimal or "point") in self._missing:
                return None
        if self.type.kind == "date" and (moment := self.moment(text)):
            is_year = text.strip().removesuffix(".0") == str(moment.year)
            return str(moment.year) if is_year else moment.isoformat().removesuffix("T00:00:00")
        key = unicodedata.normalize("NFC", " ".join(text.split()))
        # A table with a blank among its whole numbers is often saved with 7.0 for 7.
        if key.endswith(".0") and key[:-2].lstrip("-").isdecimal():
            key = key[:-2]
        return (key.casefold() if self.type.kind == "category" else key) or None

    def values(self, counts: Mapping[str, int]) -> list[str | None]:
        """The value of each of these distinct texts, given how many documents have each.

        A number or a date is spelled plainly, and any other value as most of its documents spell it.
        """
        keys = [self.key(text) for text in counts]
        if self.type.kind not in ("category", "identifier"):
            return keys
        commonest: dict[str | None, str] = {}
        spellings = sorted(zip(counts, keys, strict=True), key=lambda pair: (-counts[pair[0]], len(pair[0])))
        for text, key in spellings:
            commonest.setdefault(key, text.strip())
        return [key and commonest[key] for key in keys]

    def matcher(self, wanted: Iterable[str]) -> Callable[[str], bool]:
        """Tells whether a cell's text has one of these values, each spelled as in the file or in `values`."""
        texts = {text.strip() for text in wanted}
        keys = {*texts, *map(self.key, texts)} - {None}
        return lambda text: self.key(text) in keys or text.strip() in texts

    @property
    def has_order(self) -> bool:
        """Whether the values are listed by size or time, and not the commonest first."""
        return self.type.is_numeric or self.type.kind == "date"


def by_size(value: str) -> tuple[float, str]:
    """Sorts `CellReader.values`: numbers by size, then dates by time and words by their letters."""
    return (float(value), "") if _PLAIN_NUMBER.fullmatch(value) else (math.inf, value)
