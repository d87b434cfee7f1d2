"""Bibliographic records: PubMed, RIS and Web of Science. Each is a run of lines that start with a tag.

rispy names the tags. Its parser is not used: it drops a repeated abstract and an unfinished record.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from rispy import config

from engine.errors import InputError
from engine.readers.read_report import Place, ReadReport, Record, Records, TextFile

# The columns that the records of every style have.
ROLES = {"text_column": "abstract", "title_column": "title", "date_column": "published"}
_MONTH_AND_DAY = re.compile(r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?: \d\d?\b)?")
_YEAR = re.compile(r"\d{4}")
_END = "ER"

TaggedLines = dict[str, list[list[str]]]


@dataclass(frozen=True)
class CitationStyle:
    """One kind of export. `opening` matches the start of a record, and `line` a tag and its value."""

    opening: re.Pattern[str]
    line: re.Pattern[str]
    first_tag: str
    id_tag: str
    date_tags: tuple[str, ...]
    list_tags: Collection[str]
    columns: Mapping[str, str]
    has_end_tag: bool = True


PUBMED = CitationStyle(
    opening=re.compile(r"(?m)^PMID- *\d+\s+^[A-Z][A-Z ]{3}-"),
    line=re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]+) *-(.*)"),
    first_tag="PMID",
    id_tag="PMID",
    date_tags=("DP",),
    list_tags={"AU", "FAU", "AD", "MH", "OT", "PT", "IS", "AID", "LID", "GR", "RN", "PHST", "AUID"},
    columns={"PMID": "pmid", "TI": "title", "AB": "abstract", "DP": "publication_date", "AU": "authors"}
    | {"JT": "journal", "LA": "language", "MH": "mesh_terms", "OT": "keywords", "PT": "publication_types"},
    has_end_tag=False,
)
RIS = CitationStyle(
    opening=re.compile(r"(?m)^TY\s\s?[-–]\s\w[^\n]*+\s+^[A-Z][A-Z0-9]\s\s?[-–]"),
    line=re.compile(r"([A-Z][A-Z0-9])\s\s?[-–](\s.*|$)"),
    first_tag="TY",
    id_tag="ID",
    date_tags=("PY", "Y1", "DA"),
    list_tags=config.LIST_TYPE_TAGS,
    columns=config.TAG_KEY_MAPPING | {"T1": "title", "N2": "abstract"},
)
WEB_OF_SCIENCE = CitationStyle(
    opening=re.compile(r"(?m)^PT [A-Z]\s+^[A-Z][A-Z0-9] "),
    line=re.compile(r"([A-Z][A-Z0-9])( .*|$)"),
    first_tag="PT",
    id_tag="UT",
    date_tags=("PY", "PD", "EA"),
    list_tags=config.WOK_LIST_TYPE_TAGS,
    columns=config.WOK_TAG_KEY_MAPPING | {"TI": "title"},
)


def style_of(head: str) -> CitationStyle | None:
    """The style of the text that starts so, if its first record opens within a few lines."""
    start = "\n".join(head[:2000].splitlines()[:12])
    return next((style for style in (PUBMED, RIS, WEB_OF_SCIENCE) if style.opening.search(start)), None)


def is_tabbed_export(head: str) -> bool:
    """Whether a text starts as Web of Science's tab-delimited export does: with a row of its tags."""
    tags = head[:2000].partition("\n")[0].split()
    return head.startswith("PT\t") and "TI" in tags and all(len(tag) == 2 for tag in tags)


def read_citations(text: TextFile, report: ReadReport) -> Records:
    """A record for each reference."""
    if is_tabbed_export(text.head()):
        return partial(_tabbed_records, text)
    style = style_of(text.head())
    if style is None:
        raise InputError(
            f"{text.file} does not start with a PubMed, RIS, BibTeX or Web of Science record. "
            "Export it again."
        )

    def records() -> Iterator[Record]:
        return ((place, _record(fields, style)) for place, fields in _references(text, style, report))

    return records


def _tabbed_records(text: TextFile) -> Iterator[Record]:
    """No cell is quoted, and the items of a list stand between semicolons."""
    style, lines = WEB_OF_SCIENCE, text.lines()
    tags = next(lines).split()
    for number, line in enumerate(lines, 2):
        place, cells = Place(text.file, "line", number), [cell.strip() for cell in line.split("\t")]
        if any(cells) and (len(cells) < len(tags) or any(cells[len(tags) :])):
            raise InputError(
                f"The record at {place} has {len(cells)} cells, not {len(tags)}. Export it again."
            )
        filled = {tag: cell for tag, cell in zip(tags, cells, strict=False) if cell}
        fields = {
            tag: [[item] for item in (cell.split("; ") if tag in style.list_tags else [cell])]
            for tag, cell in filled.items()
        }
        yield place, _record(fields, style) if fields else None


def _references(
    text: TextFile, style: CitationStyle, report: ReadReport
) -> Iterator[tuple[Place, TaggedLines]]:
    """Each reference's values by tag. A value is the list of its lines."""
    fields: TaggedLines = {}
    place, tag, size = Place(text.file, "line", 1), "", 0
    for number, line in enumerate(text.lines(), 1):
        tagged = style.line.match(line.lstrip("\ufeff"))
        if tagged and tagged[1] in (style.first_tag, _END) and fields:
            yield place, fields
            fields = {}
        if tagged and tagged[1] == style.first_tag:
            place, size = Place(text.file, "line", number), 0
        elif tagged and tagged[1] != _END and not fields and style is RIS:
            place, size = Place(text.file, "line", number), 0
            report.warn(f"The record at {place} has no TY line. It was read, but its start may be lost.")
        elif not fields or line.isspace():
            continue
        tag = tagged[1] if tagged else tag
        if tagged or (tag in style.list_tags and style is not PUBMED):
            fields.setdefault(tag, []).append([])
        fields[tag][-1].append((tagged[2] if tagged else line).strip())
        size += len(line)
        report.limits.check("document_characters", size, place)
    if fields:
        if style.has_end_tag:
            report.warn(f"The record at {place} has no end. The file may be cut short.")
        yield place, fields


def _record(fields: TaggedLines, style: CitationStyle) -> dict[str, Any]:
    values = {tag: [" ".join(lines) for lines in entries] for tag, entries in fields.items()}
    published = published_in([value for tag in style.date_tags for value in values.get(tag, [])])
    # An id in the file may repeat across exports, so its name must not promise that it is unique.
    id_column = "pmid" if style is PUBMED else "record_id"
    record: dict[str, Any] = {id_column: values.pop(style.id_tag)[0]} if style.id_tag in values else {}
    record |= {"title": "", "abstract": "", "published": published}
    prose: dict[str, list[str]] = {"title": [], "abstract": []}
    for tag, entries in values.items():
        column = style.columns.get(tag, tag)
        if column in prose:
            prose[column] += entries
        else:
            record[column] = entries if tag in style.list_tags else "; ".join(entries)
    return record | {column: "\n".join(dict.fromkeys(entries)) for column, entries in prose.items()}


def published_in(fields: list[str]) -> str:
    """The date in fields such as `2021 Mar-Apr`, `2021 Spring` or `2021/03//`, as exactly as they give it.

    The year is the first that is named. A field with another year, such as that of early access, is left out.
    """
    year = _YEAR.search(" ".join(fields))
    if year is None:
        return ""
    written = " ".join(field for field in fields if _YEAR.findall(field)[:1] in ([], [year[0]]))
    if figures := re.search(rf"{year[0]}(?:[-/](?!00?\b)\d\d?\b){{1,2}}", written):
        return figures[0]
    named = _MONTH_AND_DAY.search(written)
    return f"{year[0]} {named[0]}" if named else year[0]
