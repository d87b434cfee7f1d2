"""Corpora: uploading, listing and deleting them."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, BackgroundTasks, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.cache.metadata import read_metadata
from app.corpora import uploads
from app.corpora.schemas import CorpusChange, CorpusView, DocumentView, UploadOptions
from app.corpora.uploads import Uploading
from app.http.creation import Accepted, Creation
from app.http.name_search import NameSearch, named
from app.http.paging import Page, Paging
from engine.readers.columns.settling import correct_types
from engine.readers.read_options import ColumnCorrections, ReadOptions
from store import garbage
from store.database import reading, writing
from store.documents import batch_size, rows_at, rows_by_id
from store.problems import Problem
from store.products import find, jobs_using, order, ready, remove
from store.settings import settings
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.models import ModelRow

CONTENT = DocumentRow.text, DocumentRow.tokens, DocumentRow.meta, DocumentRow.date

router = APIRouter(prefix="/v1/corpora", tags=["corpora"])
Id = Annotated[str, Path(examples=["corpus_6579a3c1e42b07c1f09d2"])]


@router.post(
    "",
    status_code=202,
    max_body_size=int(settings().max_upload_bytes),
    openapi_extra={"requestBody": uploads.BODY},
)
async def create_corpus(
    request: Request, options: Annotated[UploadOptions, Query()], upload: Uploading, creation: Creation
) -> Accepted:
    """Upload a corpus: a file as the body, one or more multipart files, or JSON documents.

    CSV, xlsx, JSON, JSON Lines, Parquet, text, PDF, Word, mail, chats, subtitles, citations, Vowpal Wabbit
    and UCI files are read, also from zip, tar and gzip. A job finds the format and the columns; the corpus's
    `read_as` shows what it chose.
    """
    names, options = await uploads.receive(request, upload, options)
    payload = {
        "upload": upload.folder.id,
        "names": names,
        "options": options.model_dump(exclude={"filename"}),
    }
    name = options.filename or ", ".join(names)[:200] or None

    def create(session: Session) -> CorpusRow:
        return order(
            session, CorpusRow(name=name, upload=upload.folder.id), "read", payload, upload=upload.folder
        )

    content = f"{upload.digest} {names} {options.model_dump_json()}"
    return await run_in_threadpool(creation.once, Accepted, content, create)


@router.post("/{id}/readings", status_code=202)
def read_corpus_again(id: Id, options: ReadOptions, creation: Creation) -> Accepted:
    """Read a corpus's upload with other options, as a new corpus. The first stays as it is.

    The options replace those of the first corpus, whose reading may have failed.
    """

    def create(session: Session) -> CorpusRow:
        # Until the new corpus holds the upload, the lock keeps the first from being deleted with it.
        if id.isprintable():
            session.execute(select(CorpusRow.id).filter_by(id=id).with_for_update(read=True, key_share=True))
        first = find(session, CorpusRow, id)
        if first.upload is None:
            raise Problem(
                409,
                f"The file of {id} was not kept, or the corpus has changed since. "
                "Upload it again, with these options.",
            )
        payload = first.job.payload | {"options": options.model_dump()}
        return order(session, CorpusRow(name=first.name, upload=first.upload), "read", payload)

    return creation.once(Accepted, options, create)


@router.get("")
def list_corpora(paging: Paging, name: NameSearch = None) -> Page[CorpusView]:
    """List corpora, the newest first."""
    return paging.newest_first(named(select(CorpusRow), CorpusRow, name), CorpusRow.id, CorpusView.of)


@router.get("/{id}")
def get_corpus(id: Id) -> CorpusView:
    """Get a corpus: its size, how it was read, and anything that was in doubt."""
    with reading() as session:
        return CorpusView.of(find(session, CorpusRow, id))


@router.patch("/{id}")
def change_corpus(id: Id, change: CorpusChange) -> CorpusView:
    """Rename a corpus, or correct its columns' types. Its models answer by them at once, with no training."""
    types = _corrected_types(_ready(id), change.column_types) if change.column_types else None
    with writing() as session:
        # The cells were read without a lock, and other columns may have been corrected meanwhile.
        if id.isprintable():
            session.execute(select(CorpusRow.id).filter_by(id=id).with_for_update(key_share=True))
        corpus = find(session, CorpusRow, id)
        if types:
            corpus.read_as = corpus.read_as | {"column_types": corpus.read_as["column_types"] | types}
        if "name" in change.model_fields_set:
            corpus.name = change.name
        return CorpusView.of(corpus)


def _corrected_types(corpus: CorpusRow, corrections: ColumnCorrections) -> dict[str, dict[str, Any]]:
    def metadata() -> Iterator[list[dict[str, Any]]]:
        for metas in read_metadata(corpus):
            yield [{name: meta[name] for name in corrections.keys() & meta.keys()} for meta in metas]

    return correct_types(metadata, corrections, corpus.job.payload["options"], corpus.read_as)


@router.delete("/{id}", status_code=204)
def delete_corpus(id: Id, tasks: BackgroundTasks) -> None:
    """Delete a corpus that no model was trained on and no job needs.

    Its upload goes with the last corpus that was read from it.
    """
    with writing() as session:
        corpus = find(session, CorpusRow, id)
        if models := session.scalars(select(ModelRow).filter_by(corpus_id=id).order_by(ModelRow.id)).all():
            named = (f"{each.id} ({each.name!r})" if each.name else each.id for each in models)
            users = ", ".join([*named, *jobs_using(session, corpus)])
            raise Problem(409, f"The corpus {id} is in use by {users}. Delete its models first.")
        remove(session, corpus)
    tasks.add_task(garbage.collect)


@router.get("/{id}/documents")
def list_corpus_documents(id: Id, paging: Paging) -> Page[DocumentView]:
    """List a corpus's documents in the order of their arrival. Pages of very long documents are shorter."""
    corpus = _ready(id)
    start, count = int(corpus.numbering.positions(paging.start)), corpus.documents or 0
    positions = range(start, min(start + paging.limit, start + batch_size(corpus), count))
    rows = rows_at(corpus, positions, DocumentRow.id, *CONTENT)
    return Page(
        items=[*map(DocumentView.of, rows)], next=str(rows[-1].number) if positions.stop < count else None
    )


@router.get("/{id}/documents/{document_id:path}")
def get_corpus_document(id: Id, document_id: Annotated[str, Path(examples=["007"])]) -> DocumentView:
    """Get one document of a corpus by its id."""
    row = rows_by_id(_ready(id), [document_id], *CONTENT).get(document_id)
    if row is None:
        raise Problem(
            404, f"The corpus {id} has no document {document_id[:100]!r}. Its documents page lists them."
        )
    return DocumentView.of(row)


def _ready(id: str) -> CorpusRow:
    with reading() as session:
        return ready(find(session, CorpusRow, id))
