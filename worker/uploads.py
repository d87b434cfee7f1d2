"""Reading a job's upload into batches of documents, and storing them."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from errno import ENOSPC
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.readers import read_files
from engine.readers.cells import storable
from engine.readers.document_builder import Document
from engine.readers.files import File
from engine.readers.read_options import OptionError
from engine.readers.read_report import ReadReport
from engine.threads import in_background
from store import documents
from store.folders import Folder
from store.problems import Problem
from worker.job import Job

# Batches grow with the corpus, to so many times their first size: a commit writes each page of the indexes
# that it touched, and ids or dates in no order touch more pages as the table grows.
BATCH_DOCUMENTS, BATCH_CHARACTERS, MOST_GROWTH = 5000, 4 << 20, 8
BATCHES_A_STEP = 16
# How long the thread that stores waits for the GIL, of which it needs little, but often.
SWITCH_SECONDS = 0.0002


def store_upload(
    job: Job, report: ReadReport, first: int = 0, choose: Callable[[list[Document]], list[Document]] = list
) -> tuple[int, int]:
    """Write the documents that `choose` keeps into the job's folder, numbered from `first` on.

    Each batch is stored while the next is parsed. Gives the number of documents, and of their characters.
    """
    count = characters = 0
    with _temporary_folder() as folder, _naming_options(), _switching_often(), in_background(1) as later:
        files = _download(job, folder)
        job.report("reading")
        for batch in map(choose, _batches(read_files.read(files, report), report)):
            rows = documents.rows_of(job.folder.id, first + count, batch)
            count += len(batch)
            characters += sum(len(document.text) for document in batch)
            later(_store, job, rows, count)
    return count, characters


def _store(job: Job, rows: list[tuple], count: int) -> None:
    with job.writing() as session:
        documents.add(session, rows)
    job.report("reading", count)


@contextmanager
def _switching_often() -> Iterator[None]:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def _temporary_folder() -> Iterator[Path]:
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


def _batches(stream: Iterable[Document], report: ReadReport) -> Iterator[list[Document]]:
    batch: list[Document] = []
    stored, batches, growth = 0, 0, 1
    for document in stream:
        batch.append(document)
        if len(batch) == growth * BATCH_DOCUMENTS or report.size - stored > growth * BATCH_CHARACTERS:
            yield batch
            batch, stored, batches = [], report.size, batches + 1
            growth = min(1 + batches // BATCHES_A_STEP, MOST_GROWTH)
    if batch:
        yield batch
