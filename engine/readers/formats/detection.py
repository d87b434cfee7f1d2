"""Decides which of an upload's files hold documents, and in what format."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from itertools import takewhile

from engine.errors import InputError, listed
from engine.readers.files import File
from engine.readers.formats.bags import looks_like_vw, read_uci, read_vw
from engine.readers.formats.bibtex import looks_like_bibtex, read_bibtex
from engine.readers.formats.chats import looks_like_chat, read_chat, slack_workspace
from engine.readers.formats.citations import is_tabbed_export, read_citations, style_of
from engine.readers.formats.delimited import DECLARATION, Dialect, find_delimiter, read_delimited
from engine.readers.formats.extractor import Extractor
from engine.readers.formats.json_records import read_json
from engine.readers.formats.mail import looks_like_mail, read_mail
from engine.readers.formats.parquet import read_parquet
from engine.readers.formats.plain import EXTRACTIONS, extraction_for, read_lines, read_whole
from engine.readers.formats.spreadsheets import read_workbook
from engine.readers.formats.transcripts import looks_like_transcript, read_transcript
from engine.readers.formats.unsupported import refuse_outlook, refuse_structured
from engine.readers.read_options import FileFormat
from engine.readers.read_report import ReadReport, Records, TextFile

_SUFFIXES: dict[FileFormat, str] = {
    "csv": "csv tsv tab psv",
    "xlsx": "xlsx xlsm xlsb xls ods",
    "json": "json jsonl ndjson",
    "parquet": "parquet pq",
    "vw": "vw",
    "citations": "ris nbib ciw bib",
    "mail": "mbox mbx eml",
    "transcript": "srt vtt ass ssa",
}
_BY_SUFFIX = {suffix: format for format, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_MAGIC: dict[bytes, FileFormat] = {b"PAR1": "parquet", b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_NOT_TEXT = frozenset(["doc", "odt", "rtf", "ppt", "pptx", "epub", "svg", "css", "js"])
_BINARY: dict[str, Callable[[File, ReadReport, Extractor], Records]] = {
    "xlsx": read_workbook,
    "parquet": read_parquet,
    "text": read_whole,
    "mail": read_mail,
}
_TEXTUAL = {
    "csv": read_delimited,
    "json": read_json,
    "vw": read_vw,
    "lines": read_lines,
    "citations": read_citations,
    "chat": read_chat,
    "transcript": read_transcript,
}
# A table may come with its manuals, so PDF and Word files are the corpus only if they far outnumber tables.
DOCUMENTS_PER_TABLE = 5
_DOCWORD = re.compile(rb"\s*+(?:\d++[ \t]*+[\r\n]\s*+){3}\d++[ \t]++\d++[ \t]++-?\d")
_JSON = re.compile(r'[\s\[]*+\{\s*+["}]|(?>\s*+\[)++\s*+["\]]')
_VW_NAME = re.compile(r"(?i)(?:\b|_)(?:vw|vowpal)(?:\b|_)[^/]*$")
_NOTES = re.compile(r"(?i)(?:[^/]*/)?(?:read_?me|licen[cs]e|copying|citation|_success)(?:\.\w+)?")


def open_sources(files: list[File], report: ReadReport, extractor: Extractor) -> list[Records]:
    """A reader for each file that holds documents."""
    wanted = report.options.format
    if wanted in (None, "uci") and (bag := _uci(files, report)):
        return [bag]
    if wanted in (None, "chat") and (days := slack_workspace(files, report)):
        report.read_as.format, report.read_as.files = "chat", len(days)
        return days
    if len(files) != 1:
        files, wanted = _choose(files, report)
    report.read_as.files = len(files)
    return [_open(file, wanted, report, extractor) for file in files]


def _open(file: File, format: FileFormat | None, report: ReadReport, extractor: Extractor) -> Records:
    if not format and file.suffix in _NOT_TEXT:
        raise InputError(f"{file} is in a format that can't be read. Save it as PDF, docx or plain text.")
    refuse_outlook(file)
    format = format or ("text" if extraction_for(file) else _MAGIC.get(file.head(4)))
    if not format and (_BY_SUFFIX.get(file.suffix) == "mail" or looks_like_mail(file)):
        format = "mail"
    if format in _BINARY:
        report.read_as.format = format
        return _BINARY[format](file, report, extractor)
    text = TextFile.of(file, report)
    report.read_as.format = format = format or _textual_format(text, report)
    if format == "citations" and (file.suffix == "bib" or looks_like_bibtex(text.head())):
        return read_bibtex(text, report, extractor)
    return _TEXTUAL[format](text, report)


def _textual_format(text: TextFile, report: ReadReport) -> FileFormat:
    head, named = text.head(), _BY_SUFFIX.get(text.file.suffix)
    is_json = named == "json" or bool(_JSON.match(head))
    if export := _export_format(head, is_table=is_json or named == "csv"):
        return export
    if is_json:
        return "json"
    if named in ("citations", "transcript"):
        return named
    if named == "csv" or DECLARATION.match(head) or report.options.delimiter or report.options.header_row:
        return "csv"
    refuse_structured(text.file, head)
    delimiter = find_delimiter(head)
    has_header, share = Dialect(delimiter).fit(head)
    lines = [line[:1000] for line in head.splitlines()[:100] if line.strip()]
    if _VW_NAME.search(text.file.name) or (not has_header and looks_like_vw(lines)):
        return "vw"
    # In prose a space follows every comma.
    is_prose = delimiter != "\t" and head.count(delimiter) == head.count(f"{delimiter} ")
    return "csv" if has_header or (share > 0.9 and len(lines) > 1 and not is_prose) else "lines"


def _export_format(head: str, is_table: bool = False) -> FileFormat | None:
    """That of a program's export, which may have any name. A table's cells may well hold BibTeX or turns."""
    if looks_like_chat(head):
        return "chat"
    if style_of(head) or is_tabbed_export(head) or (not is_table and looks_like_bibtex(head)):
        return "citations"
    return "transcript" if not is_table and looks_like_transcript(head) else None


def _uci(files: list[File], report: ReadReport) -> Records | None:
    pair = [file for file in files if not _NOTES.fullmatch(file.name)]
    docwords = [file for file in pair[:10] if _DOCWORD.match(file.head().lstrip(BOM_UTF8))]
    if report.options.format == "uci":
        docwords = docwords or [file for file in pair if "docword" in file.name]
    elif not docwords:
        return None
    if len(docwords) != 1 or len(pair) != 2:
        raise InputError(
            "A UCI bag of words needs exactly its two files, docword and vocab. Send both in one archive, "
            "or as two `file` parts of one multipart upload."
        )
    pair.remove(docwords[0])
    report.read_as.format, report.read_as.files = "uci", 2
    return read_uci(TextFile.of(docwords[0], report), TextFile.of(pair[0], report), report)


def _choose(files: list[File], report: ReadReport) -> tuple[list[File], FileFormat | None]:
    """Several files are either tables to read one after another, or a document each."""
    format = report.options.format
    texts = [file for file in files if _is_plain_text(file, report)]
    # PubMed, Web of Science and WhatsApp name their exports .txt, and Thunderbird gives a mailbox no suffix.
    exports = [*takewhile(lambda file: _is_export(file, report), texts)] if not format else []
    tables = [file for file in files if file.suffix in _BY_SUFFIX] + exports
    texts = texts[len(exports) :]
    extracted = [file for file in files if file.suffix in EXTRACTIONS and not _NOTES.fullmatch(file.name)]
    if format in _SUFFIXES:
        chosen = [file for file in tables if _BY_SUFFIX[file.suffix] == format] or texts
    elif format == "chat":
        chosen = [file for file in texts + tables if looks_like_chat(TextFile.of(file, report).head())]
    elif format == "text" or (not format and len(extracted) > DOCUMENTS_PER_TABLE * len(tables)):
        whole = {*texts, *extracted}
        chosen, format = [file for file in files if file in whole] or tables, "text"
    elif format or len(texts) > len(tables):
        chosen, format = texts or tables, format or ("text" if len(texts) > 1 else None)
    else:
        chosen = tables
    if not chosen:
        raise InputError(
            "The upload holds no text, CSV, xlsx, JSON, Parquet, PDF or docx file. Export it as one of them."
        )
    if tables and extracted and not report.options.format:
        kinds = [_BY_SUFFIX.get(tables[0].suffix, "citations"), "text"]
        warning = (
            f"The upload holds tables and PDF or Word files. Set format to {' or '.join(kinds)} to choose."
        )
        report.doubt("format", [*kinds], warning)
    kept = set(chosen)
    if left := [file.name for file in files if file not in kept]:
        report.warn(
            f"Files that are not of the corpus's kind were left out ({len(left):,}): {listed(left, 10)}."
        )
    return chosen, format


def _is_export(file: File, report: ReadReport) -> bool:
    """A folder of written transcripts, or of single mails with no suffix, is a document a file."""
    head = TextFile.of(file, report).head(2000)
    return _export_format(head) in ("chat", "citations") or (
        head.startswith("From ") and looks_like_mail(file)
    )


def _is_plain_text(file: File, report: ReadReport) -> bool:
    if file.suffix in (*_BY_SUFFIX, *_NOT_TEXT, *EXTRACTIONS, "vcf") or _NOTES.fullmatch(file.name):
        return False
    return bool(file.encoding or (report.options.encoding and file.suffix == "txt"))
