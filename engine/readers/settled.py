"""Reading further documents with the choices that their corpus has settled. The user's options still win."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from engine.errors import InputError
from engine.readers.columns.cell_reader import CellReader
from engine.readers.columns.column_types import ColumnType
from engine.readers.columns.numerals import parse_numeral
from engine.readers.document_builder import Document
from engine.readers.files import File
from engine.readers.formats.detection import open_sources
from engine.readers.formats.extractor import Extractor
from engine.readers.formats.plain import extraction_for
from engine.readers.read_options import NONE, ReadAs, ReadOptions
from engine.readers.read_report import ColumnSample, ReadReport

# A few lines of one of these formats can pass for another.
PLAIN_FORMATS = ("csv", "lines", "text", "vw")
TABLE_FORMATS = ("csv", "xlsx", "parquet")
# What a column's first cells may have left open.
CONVENTIONS = ("decimal", "date_order", "date_language")


def with_settled_layout(files: list[File], report: ReadReport, extractor: Extractor) -> ReadOptions:
    """The options, and the corpus's way of reading a file, unless this upload is plainly of another kind."""
    assert report.settled
    settled, trial = report.settled.read_as, ReadReport(report.options, report.limits)
    with suppress(InputError):
        open_sources(files, trial, extractor)
    found = trial.read_as
    is_declared = report.options.format or any(
        file.suffix in ("csv", "tsv") or extraction_for(file) for file in files
    )
    is_mistaken = found.format in PLAIN_FORMATS and settled.format in PLAIN_FORMATS and not is_declared
    if found.format != settled.format and not is_mistaken:
        return report.options
    # Unicode is told for certain, and other encodings badly from a short file.
    encodings = str(found.encoding), str(settled.encoding)
    layout = {
        "format": settled.format if found.format != settled.format else None,
        "encoding": None if any(each.startswith("utf") for each in encodings) else settled.encoding,
        "delimiter": settled.delimiter,
        "quoting": None if settled.quoting == "doubled" else settled.quoting,
        "header_row": settled.header_row,
        "sheet": settled.sheet if settled.sheet in found.sheets else None,
    }
    return _completed(report.options, layout)


def with_settled_roles(sample: ColumnSample, report: ReadReport) -> ReadOptions:
    """The options, and the corpus's columns. Documents sent as JSON have theirs under `text` and `id`."""
    assert report.settled
    settled, asked = report.settled.read_as, report.settled.options
    columns = {_plain(name): name for name in reversed(sample)}

    def same(name: str | None) -> str | None:
        return name and (name if name in sample else columns.get(_plain(name)))

    own_text = next((name for name in ("text", "tokens") if name in sample), None)
    has_new_columns = bool(columns.keys() - set(map(_plain, settled.columns)))
    may_find_date = settled.date_column or (has_new_columns and asked.date_column != NONE)
    roles = {
        "text_column": same(settled.text_column) or own_text or settled.text_column,
        "title_column": same(settled.title_column) or NONE,
        "id_column": same(settled.id_column) or _other_id_column(sample, report),
        "date_column": same(settled.date_column) or (None if may_find_date else NONE),
        "date_order": settled.date_order or asked.date_order,
        "date_language": settled.date_language or asked.date_language,
        "decimal": asked.decimal,
    }
    if report.read_as.format == "uci":  # Its documents' numbers start from 1 in every file.
        roles["id_column"] = NONE
    return _completed(report.options, roles)


def _other_id_column(sample: ColumnSample, report: ReadReport) -> str:
    """Where the corpus's own is missing. A table must have it, or overlapping exports would be doubled."""
    assert report.settled
    settled = report.settled.read_as
    if "id" in sample and "id" not in settled.column_types and report.settled.options.id_column != NONE:
        return "id"
    is_same_table = report.read_as.format == settled.format and settled.format in TABLE_FORMATS
    return settled.id_column if settled.id_column and is_same_table else NONE


def checked(documents: Iterable[Document], report: ReadReport) -> Iterator[Document]:
    """The documents. Numbers that their column's settled type leaves out are counted in a warning."""
    assert report.settled
    _check_choices(report)
    types = report.settled.read_as.column_types
    readers = {name: CellReader(type) for name, type in types.items() if type.scale or type.unit}
    misfits: Counter[str] = Counter()
    for document in documents:
        misfits.update(
            name for name, reader in readers.items() if _is_misfit(document.meta.get(name), reader)
        )
        yield document
    if report.settled.read_as.word_order and not report.read_as.word_order:
        raise InputError("A bag of words cannot join a corpus of texts. Upload it as a corpus of its own.")
    for name, count in misfits.items():
        report.warn(
            f"Numbers in {name!r} that are off its scale or in another unit count as missing ({count:,}). "
            "If they are values, correct the column's type."
        )


def _is_misfit(cell: Any, reader: CellReader) -> bool:
    numeral = parse_numeral(reader.text(cell) or "")
    number = numeral and numeral.value(reader.type.decimal or "point")
    return number is not None and number not in (reader.type.missing or ()) and reader.number(cell) is None


def _check_choices(report: ReadReport) -> None:
    """Refuses a type that is settled already, and warns of an upload that lacks the dates."""
    assert report.settled
    settled, found = report.settled.read_as, report.read_as
    if typed := [name for name in report.options.column_types or {} if name in settled.column_types]:
        raise InputError(
            f"The corpus has settled the type of {typed[0]!r}. Leave it out of column_types, and correct it "
            "with PATCH /v1/corpora/{id}."
        )
    if settled.date_column and not found.date_column:
        report.warn(f"There is no column {settled.date_column!r}, so these documents are undated.")


def after_addition(settled: ReadAs, found: ReadAs) -> ReadAs:
    """The corpus's choices, with an addition's further columns, and its answers to open points."""
    types = dict(settled.column_types)
    for name, type in found.column_types.items():
        types[name] = _with_conventions(types[name], type) if name in types else type
    known = set(map(_plain, settled.columns))
    left_open = ("id_column", "date_column", "date_order", "date_language")
    are_integers = [
        each.integer_ids if each.id_column else not settled.id_column for each in (settled, found)
    ]
    changes = {name: getattr(settled, name) or getattr(found, name) for name in left_open} | {
        "column_types": types,
        "columns": settled.columns + [name for name in found.columns if _plain(name) not in known],
        "integer_ids": all(are_integers) and bool(settled.id_column or found.id_column),
    }
    return settled.model_copy(update=changes)


def _with_conventions(settled: ColumnType, found: ColumnType) -> ColumnType:
    if settled.kind != found.kind and not (settled.is_numeric and found.is_numeric):
        return settled
    return settled.model_copy(
        update={name: getattr(settled, name) or getattr(found, name) for name in CONVENTIONS}
    )


def _completed(options: ReadOptions, choices: dict[str, Any]) -> ReadOptions:
    return options.model_copy(
        update={name: each for name, each in choices.items() if getattr(options, name) is None}
    )


def _plain(column: str) -> str:
    return column.removeprefix("meta.").strip().lower()
