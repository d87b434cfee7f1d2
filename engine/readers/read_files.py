"""Reads an upload's files as one stream of documents."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from engine.errors import InputError
from engine.readers import settled
from engine.readers.archives import unpack
from engine.readers.cells import storable
from engine.readers.columns.census import ColumnCensus, add_to_census
from engine.readers.columns.roles import choose_date_and_id, choose_text
from engine.readers.columns.settling import settle_types
from engine.readers.columns.summary_rows import without_summary_rows
from engine.readers.document_builder import Document, DocumentBuilder
from engine.readers.files import File
from engine.readers.formats.detection import open_sources
from engine.readers.formats.extractor import Extractor
from engine.readers.formats.plain import report_textless
from engine.readers.read_options import OptionError
from engine.readers.read_report import ColumnSample, ReadReport, Record, Records
from engine.readers.repeated_rows import RepeatedRows

SAMPLE_RECORDS, SAMPLE_CHARACTERS = 1000, 4 << 20
CENSUS_DOCUMENTS, CENSUS_CHARACTERS = 10_000, 4 << 20


def read(files: list[File], report: ReadReport) -> Iterator[Document]:
    """The files' documents, in order. The report is complete once they have all been read."""
    report.limits = report.limits.for_upload(sum(file.size for file in files))
    with unpack(files, report.limits) as plain, Extractor(report.limits) as extractor:
        if report.settled:
            report.options = settled.with_settled_layout(plain, report, extractor)
        sources: list[Records] = [
            partial(_without_endless_blanks, source, report)
            for source in open_sources(plain, report, extractor)
        ]
        sample = _sample(sources, report)
        if not sample:
            raise InputError(
                "The upload holds no documents. Check that the file is not empty or only a header."
            )
        report.read_as.columns = list(sample)
        if report.settled:
            report.options = settled.with_settled_roles(sample, report)
        choose_text(sample, partial(_cells, sources), report)
        if report.read_as.format in ("csv", "xlsx"):
            sources = [without_summary_rows(source, report) for source in sources]
            sample = {column: [] for column in sample} | _sample(sources, report)
        cells = partial(_cells, sources)
        choose_date_and_id(sample, cells, report)
        census: dict[str, ColumnCensus] = {}
        builder = DocumentBuilder(report, cells, RepeatedRows(_filled(sources)))
        documents = builder.documents(_records(sources, report))
        yield from _counted(
            settled.checked(documents, report) if report.settled else documents, census, report
        )
        types = settle_types(census, partial(_meta_cells, sources), report.options, report.read_as)
        report.read_as.column_types = types
        report_textless(report)


def _without_endless_blanks(source: Records, report: ReadReport) -> Iterator[Record]:
    run = 0
    for place, record in source():
        if run := (run + 1 if record is None else 0):
            report.limits.check("blank_rows", run, place)
        yield place, record


def _filled(sources: list[Records]) -> Iterator[dict[str, Any]]:
    return (record for source in sources for _, record in source() if record is not None)


def _sample(sources: list[Records], report: ReadReport) -> ColumnSample:
    sample: ColumnSample = {}
    size = 0
    for record in islice(_filled(sources), SAMPLE_RECORDS):
        for column, value in storable(record, lambda: None).items():
            values = sample.setdefault(column, [])
            if value not in (None, "", []):
                values.append(value)
                size += len(value) if isinstance(value, str | list) else 1
        report.limits.check("columns", len(sample), "the upload")
        if size > SAMPLE_CHARACTERS:
            break
    return sample


def _cells(sources: list[Records], column: str) -> Iterator[Any]:
    return (record.get(column) for record in _filled(sources))


def _meta_cells(sources: list[Records], key: str) -> Iterator[Any]:
    return (record.get(key, record.get(f"meta.{key}")) for record in _filled(sources))


def _counted(
    documents: Iterator[Document], census: dict[str, ColumnCensus], report: ReadReport
) -> Iterator[Document]:
    """The documents, whose metadata is added to the census a batch at a time."""
    metas, counted_size = [], 0
    for document in documents:
        metas.append(document.meta)
        if len(metas) == CENSUS_DOCUMENTS or report.size - counted_size > CENSUS_CHARACTERS:
            add_to_census(census, metas)
            metas, counted_size = [], report.size
        yield document
    add_to_census(census, metas)


def _records(sources: list[Records], report: ReadReport) -> Iterator[Record]:
    """All the records. Those of several tables say which file they are from."""
    found = report.read_as
    wanted = {found.text_column, *(("text", "tokens") if found.text_column in ("text", "tokens") else ())}
    for source in sources:
        place, has_text = None, None
        for place, record in source():
            if record is not None:
                has_text = has_text or not wanted.isdisjoint(record)
                if len(sources) > 1 and found.format not in ("text", "chat"):
                    record.setdefault("file", place.file.name)
            yield place, record
        if place and has_text is False:
            raise OptionError(
                f"{place.file} has no column {found.text_column!r}.",
                "Upload it by itself, or set text_column.",
                text_column=found.columns,
            )
