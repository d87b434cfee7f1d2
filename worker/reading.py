"""The job that reads an upload into documents."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from errno import ENOSPC
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.readers import reading
from engine.readers.documents import Document
from engine.readers.errors import OptionError
from engine.readers.files import File
from engine.readers.limits import Limits
from engine.readers.options import ReadOptions
from engine.readers.source import Report
from engine.readers.values import storable
from store import documents
from store.folders import Folder
from store.problems import Problem
from store.tables.corpora import CorpusRow
from worker.job import Job

BATCH_DOCUMENTS, BATCH_CHARACTERS = 5000, 4 << 20


def read(job: Job) -> None:
    """Store the documents batch by batch; nobody sees them until the last is in."""
    report = Report(ReadOptions.model_validate(job.payload["options"]), Limits())
    count = characters = 0
    with _scratch() as folder, _naming_options():
        files = _download(job, folder)
        job.report("reading")
        for batch in _batches(reading.read(files, report), report):
            target = job.folder.id
            with job.writing() as session:
                documents.add(session, target, count, batch)
            count += len(batch)
            characters += sum(len(document.text) for document in batch)
            job.report("reading", count)
    with job.publishing() as session:
        corpus = session.get_one(CorpusRow, job.subject_id)
        corpus.documents, corpus.characters, corpus.ordered = count, characters, report.read_as.word_order
        corpus.read_as, corpus.warnings = report.read_as.model_dump(), report.warnings


@contextmanager
def _scratch() -> Iterator[Path]:
    try:
        with TemporaryDirectory(prefix="contopic-") as folder:
            yield Path(folder)
    except OSError as error:
        if error.errno != ENOSPC:
            raise
        raise Problem(
            507, "The worker's disk is too full to unpack the upload. Free space in TMPDIR."
        ) from error


@contextmanager
def _naming_options() -> Iterator[None]:
    """A fault that a read option may cure says so in members of its own, from which a form can be made."""
    try:
        yield
    except OptionError as error:
        members = storable({"cause": error.cause, "candidates": error.candidates}, lambda: None)
        raise Problem(422, str(error), **members) from error


def _download(job: Job, folder: Path) -> list[File]:
    """Archives and workbooks are not read front to back, so the upload is copied to the worker's own disk."""
    upload, files = Folder(job.payload["upload"]), []
    for index, name in enumerate(job.payload["names"]):
        path = folder / str(index)
        with path.open("wb") as copy:
            for chunk in upload.stream(str(index), cached=False):
                copy.write(chunk)
                job.report("fetching")
        files.append(File.at(path, name))
    return files


def _batches(stream: Iterable[Document], report: Report) -> Iterator[list[Document]]:
    batch: list[Document] = []
    stored = 0
    for document in stream:
        batch.append(document)
        if len(batch) == BATCH_DOCUMENTS or report.size - stored > BATCH_CHARACTERS:
            yield batch
            batch, stored = [], report.size
    if batch:
        yield batch
