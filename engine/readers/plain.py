"""Plain text: a document a line, or a document a file."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from engine.readers.files import File
from engine.readers.source import Place, Record, Records, Report, TextFile


def read_lines(text: TextFile, report: Report) -> Records:
    """A record for each line that is not blank."""

    def records() -> Iterator[Record]:
        for number, line in enumerate(text.lines(), 1):
            yield (
                Place(text.file, "line", number),
                {"text": line.removesuffix("\n")} if line.strip() else None,
            )

    return records


def read_whole(file: File, report: Report) -> Records:
    """One record, with the file's path as its id and the folder as metadata."""

    def records() -> Iterator[Record]:
        with TextFile.of(file, report).open() as stream:
            text = stream.read(report.limits.document_characters + 1)
        folder = PurePosixPath(file.name).parent.name
        yield Place(file, "", 1), {"id": file.name, "text": text, **({"folder": folder} if folder else {})}

    return records
