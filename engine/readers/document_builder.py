"""Turns records into documents that any database can hold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from engine.readers.cells import are_tokens, storable, with_title
from engine.readers.columns import dates
from engine.readers.read_options import NONE, OptionError
from engine.readers.read_report import ColumnCells, Place, ReadReport, Record
from engine.readers.repeated_rows import RepeatedRows
from engine.readers.seen_hashes import SeenHashes
from engine.readers.upload_limits import DOCUMENT_BYTES

_REMARKS = {
    "empty": "Documents with no text keep their place",
    "undated": "Dates that could not be read leave their documents undated",
    "unnamed": "Documents with no id are named by their position, such as document-7",
    "replaced": "Texts with a NUL or half of a surrogate pair have U+FFFD in its place",
    "copied": "Rows that repeat an earlier one whole, with its id, were read once",
    "blank": "Runs of blank rows between documents were passed over",
}


class Document(NamedTuple):
    """A document as it is stored. One given as `tokens` has them joined by spaces as its `text`."""

    id: str
    text: str
    tokens: list[str] | None
    meta: dict[str, Any]
    date: datetime | None


class DocumentBuilder:
    """Builds documents from the columns in a report, and adds what it notices to the report."""

    def __init__(self, report: ReadReport, cells: ColumnCells, rows: RepeatedRows) -> None:
        self._cells, self._rows, self._row = cells, rows, 0
        self._report, self._found, self._limits = report, report.read_as, report.limits
        self._dates = dates.DateReader(self._found.date_order, self._found.date_language)
        self._columns: set[str] = set()
        self._has_meta = False
        self._ids = SeenHashes()
        self._counts: Counter[str] = Counter()
        self._first: dict[str, Place] = {}

    def documents(self, records: Iterable[Record]) -> Iterator[Document]:
        """A document for each record that is not blank."""
        position = 0
        blank: Place | None = None
        for place, record in records:
            if record is None:
                self._found.blank_rows += 1
                blank = blank or place
                continue
            if blank and position:
                self._remark("blank", blank)
            blank, self._row = None, self._row + 1
            if (document := self._document(record, place, position + 1)) is None:
                self._remark("copied", place)
                continue
            position += 1
            self._report.size += _size(document)
            self._limits.check("documents", position, "the upload")
            self._limits.check("unpacked_bytes", self._report.size, "the upload")
            yield document
        for kind, count in self._counts.items():
            self._report.warn(f"{_REMARKS[kind]} ({count:,}, the first in {self._first[kind]}).")

    def _document(self, record: dict[str, Any], place: Place, position: int) -> Document | None:
        """None for a copy of an earlier row with the same id."""
        if not self._columns.issuperset(record):
            self._columns.update(record)
            self._limits.check("columns", len(self._columns), place)
            self._has_meta |= any(column.startswith("meta") for column in record)
        record = storable(record, lambda: self._remark("replaced", place))
        moment = self._date(record, place)
        name = self._id(record.pop(self._found.id_column or "", None), place, position)
        if name is None:
            return None
        text, tokens = self._text(record, place)
        self._limits.check("document_characters", len(text), place)
        if not text or text.isspace():
            self._remark("empty", place)
        return Document(name, text, tokens, _meta(record) if self._has_meta else record, moment)

    def _text(self, record: dict[str, Any], place: Place) -> tuple[str, list[str] | None]:
        value = record.pop(self._found.text_column or "", None)
        # One upload may mix documents given as `text` and as `tokens`.
        if self._found.text_column in ("text", "tokens"):
            other = "text" if self._found.text_column == "tokens" else "tokens"
            if other in record and (value is None or record[other] is None):
                value = record.pop(other) or value
        if type(value) is str and not self._found.title_column:
            return value, None
        if are_tokens(value):
            return " ".join(value), value
        if isinstance(value, list | dict):
            raise OptionError(
                f"The text in {place} is neither a string nor a list of strings.",
                "Set text_column.",
                text_column=self._found.columns,
            )
        return with_title(record.get(self._found.title_column or ""), value), None

    def _id(self, value: Any, place: Place, position: int) -> str | None:
        settled = self._report.settled
        if not self._found.id_column:
            number = position + (settled.documents if settled else 0)
            # Beside real ids, a bare number could be one of them.
            return _name(None, number) if settled and settled.read_as.id_column else str(number)
        self._found.integer_ids = type(value) is int and (position == 1 or self._found.integer_ids)
        if value in (None, ""):
            self._remark("unnamed", place)
        # An addition's named rows may be known, and take no number. Counting them would use a name twice.
        name = _name(value, settled.documents + self._counts["unnamed"] if settled else position)
        self._limits.check("id_characters", len(name), place)
        if not self._ids.is_repeat(name):
            return name
        if self._rows.is_copy(self._row):
            return None
        if earlier := self._earlier(name, self._row):
            raise OptionError(
                f"The id {name!r} in {place} is already that of document {earlier}.",
                "Make the ids unique, or set id_column=none to number the documents.",
                id_column=[NONE],
            )
        return name

    def _earlier(self, name: str, position: int) -> int | None:
        """The position of an earlier document with this id. Only hashes are kept, so it is read again."""
        cells = enumerate(islice(self._cells(self._found.id_column or ""), position - 1), 1)
        return next((at for at, cell in cells if _name(storable(cell, lambda: None), at) == name), None)

    def _date(self, record: dict[str, Any], place: Place) -> datetime | None:
        value = record.get(self._found.date_column or "")
        if value in (None, "") or "date_order" in self._found.candidates:
            return None
        moment = self._dates.read(value)
        if moment is None:
            self._remark("undated", place)
        return moment

    def _remark(self, kind: str, place: Place) -> None:
        self._counts[kind] += 1
        self._first.setdefault(kind, place)


def _name(value: Any, position: int) -> str:
    return f"document-{position}" if value in (None, "") else str(value)


def _size(document: Document) -> int:
    """About the characters that are stored. The names of the columns are stored with every document."""
    meta = sum(map(len, document.meta)) + sum(map(len, map(str, document.meta.values())))
    return DOCUMENT_BYTES + len(document.text) + meta


def _meta(record: dict[str, Any]) -> dict[str, Any]:
    """The column `meta.x` came from an object called meta, and goes back into it."""
    meta = {}
    for column, value in record.items():
        if column != "meta" or value is not None:
            key = column.removeprefix("meta.")
            meta[column if key in record else key] = value
    return meta
