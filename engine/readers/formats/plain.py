"""Text with no columns: a document a line, or a document a file of plain text, PDF or Word."""

import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from engine.errors import InputError
from engine.readers.files import File
from engine.readers.formats import extraction
from engine.readers.formats.extractor import Extractor, Unreadable
from engine.readers.formats.word import word_text
from engine.readers.read_report import Place, ReadReport, Record, Records, TextFile

NAMED_FILES = 20
EXTRACTIONS = {"pdf": extraction.pdf_pages, "docx": word_text, "docm": word_text}
_SCAN = "no text was found, as in a scan that has not been through OCR"


def read_lines(text: TextFile, report: ReadReport) -> Records:
    """A record for each line that is not blank."""

    def records() -> Iterator[Record]:
        for number, line in enumerate(text.lines(), 1):
            yield (
                Place(text.file, "line", number),
                {"text": line.removesuffix("\n")} if line.strip() else None,
            )

    return records


def extraction_for(file: File) -> Callable | None:
    """What gives the text of a PDF or Word file; None for any other."""
    if file.suffix in EXTRACTIONS:
        return EXTRACTIONS[file.suffix]
    head = file.head(5)
    if head.startswith(b"PK\3\4") and not file.suffix:
        with file.open() as stream:
            return (
                word_text
                if any(name.startswith("word/") for name in zipfile.ZipFile(stream).namelist())
                else None
            )
    return extraction.pdf_pages if head == b"%PDF-" else None


def read_whole(file: File, report: ReadReport, extractor: Extractor) -> Records:
    """One record, with the file's path as its id and the folder as metadata."""

    def records() -> Iterator[Record]:
        if function := extraction_for(file):
            text = _extracted(function, file, report, extractor)
        else:
            with TextFile.of(file, report).open() as stream:
                text = stream.read(report.limits.document_characters + 1)
        folder = PurePosixPath(file.name).parent.name
        yield Place(file, "", 1), {"id": file.name, "text": text, **({"folder": folder} if folder else {})}

    return records


def report_textless(report: ReadReport) -> None:
    """Names the PDF and Word files and the pages that gave no text. If none gave any, that is an error."""
    for reason in dict.fromkeys(report.textless.values()):
        files = [str(file) for file, its_reason in report.textless.items() if its_reason == reason]
        message = f"Nothing was read from {_some(files)}: {reason}."
        if len(report.textless) == report.read_as.files:
            raise InputError(f"{message} Upload files whose text can be selected, without a password.")
        report.warn(message)
    if lost := [*report.textless_pages.items()]:
        listed = (f"{_some([*map(str, pages)])} of {file}" for file, pages in lost)
        report.warn(
            f"No text was read from page {_some([*listed], '; ')}. Such a page is damaged, scanned or blank."
        )


def _some(names: list[str], separator: str = ", ") -> str:
    more = f" and {len(names) - NAMED_FILES:,} more" if len(names) > NAMED_FILES else ""
    return separator.join(names[:NAMED_FILES]) + more


def _extracted(function: Callable, file: File, report: ReadReport, extractor: Extractor) -> str:
    """One bad file among a thousand does not fail the others: it stays as an empty document."""
    pages, size = [], 0
    try:
        for page in extractor.extract(function, file):
            pages.append(page)
            size += len(page)
            report.limits.check("document_characters", size, file)
    except Unreadable as error:
        report.textless[file] = f"it is damaged or locked ({error})"
        return ""
    text = "\n\n".join(pages).strip()
    if not text:
        report.textless[file] = _SCAN
    elif lost := [number for number, page in enumerate(pages, 1) if not page.strip()]:
        report.textless_pages[file] = lost
    return text
