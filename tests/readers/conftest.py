"""Reads files that exist only in memory."""

import io

import pytest

from engine.readers import read_files
from engine.readers.files import File
from engine.readers.read_options import ReadOptions
from engine.readers.read_report import ReadReport
from engine.readers.upload_limits import UploadLimits


class Result:
    def __init__(self, documents, report):
        self.documents, self.read_as, self.warnings = documents, report.read_as, " ".join(report.warnings)
        self.types = report.read_as.column_types
        self.ids = [document.id for document in documents]
        self.texts = [document.text for document in documents]
        self.metas = [document.meta for document in documents]
        self.days = [document.date and document.date.date().isoformat() for document in documents]


def in_memory(name, content):
    data = content.encode() if isinstance(content, str) else content
    return File(name, len(data), lambda: io.BytesIO(data))


@pytest.fixture(scope="session")
def read():
    """`read(content, name, **options)`, or with a dict of contents by name for several files."""

    def read(content, name="a.csv", limits=None, **options):
        files = content if isinstance(content, dict) else {name: content}
        report = ReadReport(ReadOptions(**options), UploadLimits(**limits or {}))
        return Result(list(read_files.read([in_memory(*file) for file in files.items()], report)), report)

    return read
