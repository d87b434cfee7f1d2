"""The job that erases documents, in two steps.

First they leave the corpus, in one transaction, and no answer has them any more. Then, once the jobs that
may hold copies have ended, all that is stored of any removed document is purged. That step can be repeated.
"""

import time
from collections.abc import Iterator

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from engine.model.examples import Examples, without_documents
from engine.readers.columns.cell_reader import CellReader
from engine.readers.columns.column_types import check_fields, column_type
from engine.tagging.offsets import joined
from engine.tagging.stored_tags import StoredRuns
from store import documents, garbage
from store.database import empty_log, reading
from store.files import ARRAYS, MODEL_FILES
from store.folders import Folder
from store.models import models_with_examples
from store.pieces import release_retired, set_pieces
from store.problems import Problem
from store.products import find
from store.tables.base import Json
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.folders import FolderRow
from store.tables.jobs import ACTIVE, JobRow
from store.tables.models import DiscoveryRow, ModelRow, TaggingRow
from store.written_names import purge_names
from worker.job import Interrupted, Job
from worker.loading import load_model
from worker.tag_pieces import publish_pieces, rewrite

LOG_PATIENCE_SECONDS = 30


def erase(job: Job) -> None:
    """Remove the documents that the request names, and purge them."""
    result = job.result or _remove(job)
    if job.wait_for(job.payload["readers"]):
        return
    with reading() as session:
        corpus = find(session, CorpusRow, job.subject_id)
    if len(corpus.numbering.removed) > corpus.purged:
        with reading() as session:
            taggings = session.scalars(select(TaggingRow).filter_by(corpus_id=corpus.id)).all()
        for tagging in (each for each in taggings if each.status == "succeeded"):
            _purge_tags(job, corpus, tagging)
        _purge_documents(job, corpus)
        with job.writing() as session:
            _purge_records(session, corpus)
            release_retired(session, [corpus.id, *(tagging.id for tagging in taggings)])
    with reading() as session:
        models = models_with_examples(session, corpus.id)
    for model in (each for each in models if each.status == "succeeded"):
        _purge_examples(job, corpus, model)
    with job.succeeding(result | {"warnings": result["warnings"] + _clear_storage(job)}):
        pass


def _remove(job: Job) -> Json:
    """Take the documents out of the corpus. The job forgets the request, which may name a person."""
    corpus, ids = job.load(CorpusRow), job.payload["ids"]
    positions = sorted(documents.positions_of(corpus, ids).values()) if ids else [*_matching(job, corpus)]
    characters = sum(len(joined(text)) for text in documents.texts(corpus, positions))
    numbering = corpus.numbering.changed(0, corpus.numbering.numbers(positions))
    upload = corpus.job.payload.get("upload")
    with reading() as session:
        others = [
            row.id
            for row in session.scalars(select(CorpusRow))
            if upload and row.job.payload.get("upload") == upload and row.id != corpus.id
        ]
    result = {
        "erased": len(positions),
        "not_found": len(set(ids)) - len(positions) if ids else 0,
        "documents": len(numbering),
        "warnings": [
            f"{id} was read from the same upload, and keeps its own documents." for id in others if positions
        ],
    }
    with job.writing(payload={"readers": job.payload["readers"]}, result=result) as session:
        if positions:
            left = (corpus.characters or 0) - characters
            changes = {"removed": numbering.packed(), "documents": len(numbering), "characters": left}
            session.execute(update(CorpusRow).filter_by(id=corpus.id).values(changes))
            purge_names(session, corpus.id, numbering)
            session.execute(
                update(CorpusRow).where(CorpusRow.id.in_([corpus.id, *others])).values(upload=None)
            )
    return result


def _matching(job: Job, corpus: CorpusRow) -> Iterator[int]:
    """The positions of the documents that the filter `meta` would choose."""
    wanted = job.payload["meta"]
    check_fields(corpus.read_as, wanted)
    readers = {name: CellReader(column_type(corpus.read_as, name)) for name in wanted}
    tests = [
        (name, reader, reader.matcher(filter(None, map(reader.text, wanted[name]))))
        for name, reader in readers.items()
    ]
    for rows in documents.batches(corpus, None, DocumentRow.meta):
        numbers = [
            number
            for number, meta in rows
            if all((text := reader.text(meta.get(name))) and matches(text) for name, reader, matches in tests)
        ]
        yield from corpus.numbering.positions(numbers).tolist()
        job.report("searching", int(corpus.numbering.positions(rows[-1].number)), corpus.documents)


def _purge_tags(job: Job, corpus: CorpusRow, tagging: TaggingRow) -> None:
    """Write each piece anew that holds a removed document."""
    with reading() as session:
        row, pieces = session.get(ModelRow, tagging.model_id), tagging.pieces
    if row is None:  # It has just been deleted, and its folders are garbage.
        return
    for index, piece in enumerate(tagging.pieces):
        job.report("purging")
        if not corpus.numbering.holds(StoredRuns(Folder(piece.folder).read_arrays).numbers).all():
            folder = rewrite(job, load_model(row).for_corpus(corpus.ordered), corpus, [piece])
            for name in MODEL_FILES if piece.folder == row.folder else ():
                folder.write(name, Folder(piece.folder).stream(name, cached=False))
            pieces[index] = piece._replace(folder=folder.id)
    with job.writing() as session:
        publish_pieces(session, tagging, pieces)


def _purge_examples(job: Job, corpus: CorpusRow, row: ModelRow) -> None:
    """Move a model to a new folder, without the examples that are no longer documents of this corpus."""
    old = Folder(row.folder)
    arrays = old.read_arrays(ARRAYS, cached=False)
    named = {
        each.document_id or "" for each in Examples.from_arrays(arrays).items if each.corpus_id == corpus.id
    }
    gone = named - documents.rows_by_id(corpus, named).keys()
    if not gone:
        return
    arrays_left = without_documents(arrays, lambda corpus_id, id: corpus_id == corpus.id and id in gone)
    folder = job.new_folder()
    folder.write_arrays(ARRAYS, arrays_left)
    for name in old.names() - {ARRAYS}:
        folder.write(name, old.stream(name, cached=False), like=old)
    with job.writing() as session:
        if tagging := session.scalar(
            select(TaggingRow).filter_by(folder=old.id).with_for_update(of=TaggingRow)
        ):
            first, *later = tagging.pieces
            set_pieces(session, tagging, [first._replace(folder=folder.id), *later])
            release_retired(session, [tagging.id])
        figures = row.figures | Examples.from_arrays(arrays_left).figures
        moving = (
            update(ModelRow).filter_by(id=row.id, folder=old.id).values(folder=folder.id, figures=figures)
        )
        if not session.connection().execute(moving).rowcount:
            raise Interrupted("another job rewrote or deleted a model meanwhile")


def _purge_documents(job: Job, corpus: CorpusRow) -> None:
    """Delete the rows where they lie: no state of the corpus that anybody may still read has them."""
    removed = corpus.numbering.removed
    for first in range(0, len(removed), documents.BATCH):
        numbers = DocumentRow.number.in_(documents.listed(removed[first : first + documents.BATCH]))
        with job.writing() as session:
            session.connection().execute(delete(DocumentRow).where(documents.in_corpus(corpus), numbers))


def _purge_records(session: Session, corpus: CorpusRow) -> None:
    """Discoveries and written names have their documents' words, and warnings and errors may quote cells."""
    purge_names(session, corpus.id, corpus.numbering)  # A job that ended meanwhile may have written more.
    for discovery in session.scalars(select(DiscoveryRow).filter_by(corpus_id=corpus.id)):
        if discovery.status == "succeeded":
            session.delete(discovery)
    own = session.get_one(CorpusRow, corpus.id, with_for_update={"of": CorpusRow})
    types = {name: type | {"warnings": []} for name, type in own.read_as["column_types"].items()}
    own.read_as, own.warnings = own.read_as | {"column_types": types}, []
    own.purged = len(corpus.numbering.removed)
    erased = Problem(410, "The cause of the failure was erased, since it may quote documents.")
    additions = select(JobRow).filter_by(kind="add", subject_id=corpus.id).where(JobRow.status.not_in(ACTIVE))
    for addition in session.scalars(additions):
        addition.payload, addition.error = {}, addition.error and erased.body()
        addition.result = addition.result and addition.result | {"warnings": []}


def _clear_storage(job: Job) -> list[str]:
    """Drop the folders that were left, with their copies in Redis and in SQLite's log. Gives any warning."""
    with job.writing() as session:  # Some of its own are left too, which it would hold until its end.
        session.execute(update(FolderRow).filter_by(job_id=job.id).values(job_id=None, touched_at=0))
    garbage.collect(lambda: job.report("purging"))
    deadline = time.monotonic() + LOG_PATIENCE_SECONDS
    while not empty_log():
        if time.monotonic() > deadline:
            return [
                "SQLite's write-ahead log is in use, and keeps copies. Send the request again to empty it."
            ]
    return []
