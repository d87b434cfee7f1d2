"""Decides which of an upload's files hold documents, and in what format."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from engine.errors import InputError
from engine.text.readers.bags import read_uci, read_vw
from engine.text.readers.delimited import Dialect, find_delimiter, read_delimited
from engine.text.readers.files import File
from engine.text.readers.json_records import read_json
from engine.text.readers.options import NONE, Format
from engine.text.readers.parquet import read_parquet
from engine.text.readers.plain import read_lines, read_whole
from engine.text.readers.source import Records, Report, TextFile
from engine.text.readers.workbook import read_workbook

_SUFFIXES: dict[Format, str] = {
    "csv": "csv tsv tab psv",
    "xlsx": "xlsx xlsm xlsb xls ods",
    "json": "json jsonl ndjson",
    "parquet": "parquet pq",
    "vw": "vw",
}
_BY_SUFFIX = {suffix: format for format, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_MAGIC: dict[bytes, Format] = {b"PAR1": "parquet", b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_NOT_TEXT = frozenset(["pdf", "doc", "docx", "odt", "rtf", "ppt", "pptx", "epub", "svg", "css", "js"])
_BINARY: dict[str, Callable[[File, Report], Records]] = {
    "xlsx": read_workbook,
    "parquet": read_parquet,
    "text": read_whole,
}
_TEXTUAL = {"csv": read_delimited, "json": read_json, "vw": read_vw, "lines": read_lines}
_NOTES = re.compile(r"(?i)(?:read_?me|licen[cs]e|copying|citation|_success)\b")
_DOCWORD = re.compile(r"\s*(?:\d+\s*[\r\n]\s*){3}\d+[ \t]+\d+[ \t]+-?\d+\s")
_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|\[\s*["\]])')
_VW = re.compile(r"(?:\S+\s+)?\|(?:[@\w]\S*\s|\s.*:\d)|.*\s\|[@a-z]\w*\s|\S+(?:\s+[^\s\d]\S*:-?[\d.]+)+\s*$")


def open_sources(files: list[File], report: Report) -> list[Records]:
    """A reader for each file that holds documents."""
    wanted = report.options.format
    if wanted in (None, "uci") and (bag := _uci(files, report)):
        return [bag]
    if len(files) != 1:
        files, wanted = _choose(files, report)
    report.read_as.files = len(files)
    return [_open(file, wanted, report) for file in files]


def _open(file: File, format: Format | None, report: Report) -> Records:
    if not format and file.suffix in _NOT_TEXT:
        raise InputError(f"{file} is in a format that can't be read. Export it as plain text first.")
    format = format or _MAGIC.get(file.head(4))
    if format in _BINARY:
        report.read_as.format = format
        return _BINARY[format](file, report)
    text = TextFile.of(file, report)
    report.read_as.format = format = format or _textual_format(text, report)
    return _TEXTUAL[format](text, report)


def _textual_format(text: TextFile, report: Report) -> Format:
    head, named = text.head(), _BY_SUFFIX.get(text.file.suffix)
    if named in ("json", "vw") or _JSON.match(head):
        return "vw" if named == "vw" else "json"
    if named == "csv" or report.options.delimiter or report.options.header_row:
        return "csv"
    lines = [line[:1000] for line in head.splitlines()[:100] if line.strip()]
    delimiter = find_delimiter(head)
    has_header, share = Dialect(delimiter).fit(head) if delimiter != NONE else (False, 0)
    if not has_header and sum(bool(_VW.match(line)) for line in lines) >= max(len(lines) / 2, 1):
        return "vw"
    is_table = has_header or (
        share > 0.9 and len(lines) > 1 and (delimiter == "\t" or text.file.suffix != "txt")
    )
    return "csv" if is_table else "lines"


def _uci(files: list[File], report: Report) -> Records | None:
    small = [file for file in files if not _is_note(file)] if len(files) <= 4 else []
    docwords = [
        file for file in small if _DOCWORD.match(file.head().decode("ascii", "ignore").replace("\0", ""))
    ]
    if report.options.format == "uci":
        docwords = docwords or [file for file in small if "docword" in file.name]
    elif not docwords:
        return None
    if len(docwords) != 1 or len(small) != 2:
        raise InputError(
            "A UCI bag of words needs exactly its two files, docword and vocab. Send both in one archive, "
            "or as two `file` parts of one multipart upload."
        )
    small.remove(docwords[0])
    report.read_as.format, report.read_as.files = "uci", 2
    return read_uci(TextFile.of(docwords[0], report), TextFile.of(small[0], report), report)


def _choose(files: list[File], report: Report) -> tuple[list[File], Format | None]:
    """Several files are either tables to read one after another, or a document each."""
    format = report.options.format
    tables = [file for file in files if file.suffix in _BY_SUFFIX]
    others = [file for file in files if file.suffix not in _BY_SUFFIX and not _is_note(file)]
    texts = [
        file
        for file in others
        if file.suffix not in _NOT_TEXT and (report.options.encoding or file.detect_encoding())
    ]
    if format in _SUFFIXES:
        chosen = [file for file in tables if _BY_SUFFIX[file.suffix] == format] or texts
    elif format or len(texts) > len(tables):
        chosen, format = texts or tables, format or ("text" if len(texts) > 1 else None)
    else:
        chosen = tables
    if not chosen:
        raise InputError(
            "The upload holds no text, CSV, xlsx, JSON or Parquet file. Export PDF and Word files as text."
        )
    kept = set(map(id, chosen))
    if left := [file.name for file in files if id(file) not in kept]:
        report.warn(
            f"{len(left):,} of {len(files):,} files hold no documents of this corpus and were left out: {left[:10]}."
        )
    return chosen, format


def _is_note(file: File) -> bool:
    path = PurePosixPath(file.name)
    return len(path.parts) <= 2 and bool(_NOTES.fullmatch(path.stem))
