"""BibTeX, by bibtexparser, which runs in the extractor's child process."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine.readers.formats.citations import published_in
from engine.readers.formats.extractor import Extractor
from engine.readers.read_report import Place, ReadReport, Record, Records, TextFile

_ENTRY = re.compile(r'(?m)^[ \t]*@\w++\s*+[{(][^\n,{}]{0,200}+,\s*+[\w-]++\s*+=\s*+[{"\w]')
_BARE_SIGN = re.compile(r"(?<!\\)[%&]")


def looks_like_bibtex(head: str) -> bool:
    """Whether an entry opens near the start of the text."""
    return bool(_ENTRY.search(head[:5000]))


def read_bibtex(text: TextFile, report: ReadReport, extractor: Extractor) -> Records:
    """A record for each entry."""

    def records() -> Iterator[Record]:
        for line, record in extractor.extract_or_refuse(entries, text.file, text.encoding):
            place = Place(text.file, "line", line)
            if record is None:
                report.warn(f"The entry at {place} is malformed, and was left out.")
            else:
                yield place, record

    return records


def entries(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Each entry's first line and its fields, or None for one that can't be parsed."""
    import bibtexparser
    from bibtexparser.model import Entry, ParsingFailedBlock
    from pylatexenc.latex2text import LatexNodes2Text

    decoder = LatexNodes2Text()

    def plain(value: object) -> str:
        text = " ".join(str(value).split())
        # Exports leave `%` and `&` unescaped, and LaTeX would take the first for the start of a comment.
        return (
            decoder.latex_to_text(_BARE_SIGN.sub(r"\\\g<0>", text)) if "\\" in text or "{" in text else text
        )

    for found in bibtexparser.parse_string(path.read_text(encoding)).blocks:
        # Entries that share a key, or repeat a field, are whole all the same.
        block = found.ignore_error_block if isinstance(found, ParsingFailedBlock) else found
        if isinstance(block, Entry):
            fields = {
                field.key.lower(): plain(_unenclosed(field.value, found is not block))
                for field in block.fields
            }
            yield (found.start_line or 0) + 1, _record(block.key, block.entry_type, fields)
        elif block is None:
            yield (found.start_line or 0) + 1, None


def _unenclosed(value: object, is_raw: bool) -> str:
    text = str(value)
    return text[1:-1] if is_raw and text[:1] + text[-1:] in ("{}", '""') else text


def _record(key: str, kind: str, fields: dict[str, str]) -> dict[str, Any]:
    month = fields.get("month", "")
    written = fields.get("year", "") + (f"-{month}" if month.isdigit() else f" {month}")
    record: dict[str, Any] = {"record_id": key, "title": "", "abstract": "", "entry_type": kind}
    record["published"] = published_in([fields.pop("date", ""), written])
    if "author" in fields:
        record["authors"] = fields.pop("author").split(" and ")
    return record | {name: value for name, value in fields.items() if name not in ("id", "published")}
