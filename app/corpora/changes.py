"""Adding documents to a corpus, and erasing some."""

from typing import Annotated, Self

import numpy as np
from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool, model_validator
from sqlalchemy.orm import Session

from app.cache.metadata import MetadataColumn
from app.corpora import uploads
from app.corpora.routes import CONTENT, Id
from app.corpora.schemas import DocumentView, UploadOptions
from app.corpora.uploads import Uploading
from app.http.creation import Creation
from app.http.schemas import RequestBody
from engine.readers.columns.cell_reader import CellReader
from engine.readers.columns.column_types import check_fields
from store.corpus_jobs import order_addition, order_erasure
from store.database import reading
from store.documents import positions_of, rows_at
from store.products import changes_under_way, find, ready
from store.settings import settings
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.jobs import JobRow, Status

MAX_IDS, MAX_VALUES = 100_000, 1000
SHOWN_DOCUMENTS = 10

router = APIRouter(prefix="/v1/corpora/{id}", tags=["corpora"])

Word = Annotated[str, Field(min_length=1, max_length=10_000, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
Integer = Annotated[int, Field(strict=True, gt=-(2**63), lt=2**63)]
Cell = Word | Integer | StrictBool | Annotated[float, Field(strict=True, allow_inf_nan=False)]
DocumentId = Annotated[Word | Integer, AfterValidator(str)]


class ErasureRequest(RequestBody):
    """The documents to erase: those with these ids, or those with this metadata."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"ids": ["ticket-17"]}]})

    ids: list[DocumentId] | None = Field(None, min_length=1, max_length=MAX_IDS)
    meta: dict[Word, Cell | Annotated[list[Cell], Field(min_length=1, max_length=MAX_VALUES)]] | None = Field(
        None,
        min_length=1,
        max_length=100,
        description="Every field must have its value, or one of its list, as in the filter `meta`.",
        examples=[{"author": "ann@example.com"}],
    )

    @model_validator(mode="after")
    def _names_one_way(self) -> Self:
        if (self.ids is None) == (self.meta is None):
            raise ValueError("give either `ids` or `meta`")
        return self

    @property
    def values_by_field(self) -> dict[str, list[Cell]]:
        return {name: each if isinstance(each, list) else [each] for name, each in (self.meta or {}).items()}


class ErasurePreview(BaseModel):
    documents: int = Field(description="How many would be erased.", examples=[3])
    not_found: int = Field(description="How many of the ids the corpus lacks.", examples=[0])
    examples: list[DocumentView] = Field(description=f"The first {SHOWN_DOCUMENTS} of the documents.")


class AcceptedChange(BaseModel):
    """A change that a job makes to a corpus. The job's `result` says what it came to."""

    id: str = Field(description="The corpus's.", examples=["corpus_6579a3c1e42b07c1f09d2"])
    job_id: str = Field(examples=["job_6579a3c1e42c5e0a4b7713"])
    status: Status = Field(description="The status of the job.")

    @classmethod
    def of(cls, job: JobRow) -> Self:
        return cls(id=job.subject_id, job_id=job.id, status=job.status)


@router.post(
    "/documents",
    status_code=202,
    max_body_size=int(settings().max_upload_bytes),
    openapi_extra={"requestBody": uploads.BODY},
)
async def add_documents(
    id: Id,
    request: Request,
    options: Annotated[UploadOptions, Query()],
    upload: Uploading,
    creation: Creation,
) -> AcceptedChange:
    """Add documents or a file to a corpus, read with its settled choices. A known id replaces its document.

    When the job ends, the corpus's models that have an alias have tagged them.
    """
    await run_in_threadpool(_corpus, id)
    names, options = await uploads.receive(request, upload, options)
    payload = {
        "upload": upload.folder.id,
        "names": names,
        "options": options.model_dump(exclude={"filename"}),
    }

    def create(session: Session) -> AcceptedChange:
        return AcceptedChange.of(order_addition(session, id, payload, upload.folder))

    content = f"{upload.digest} {names} {options.model_dump_json()}"
    return await run_in_threadpool(creation.once, AcceptedChange, content, create)


@router.post("/deletions", status_code=202)
def erase_documents(id: Id, request: ErasureRequest, creation: Creation) -> AcceptedChange:
    """Erase documents, with their tags and vectors under every model, and the corpus's kept upload."""
    meta = request.values_by_field

    def create(session: Session) -> AcceptedChange:
        corpus = find(session, CorpusRow, id)
        if corpus.status == "succeeded" and not changes_under_way(session, [id], ["add"]):
            check_fields(corpus.read_as, meta)
        return AcceptedChange.of(order_erasure(session, id, {"ids": request.ids, "meta": meta}))

    return creation.once(AcceptedChange, request, create)


@router.post("/deletions/preview")
def preview_erasure(id: Id, request: ErasureRequest) -> ErasurePreview:
    """See which documents an erasure would take. Nothing changes."""
    corpus, ids = ready(_corpus(id)), set(map(str, request.ids or ()))
    positions = sorted(positions_of(corpus, ids).values()) if ids else _matching(corpus, request)
    rows = rows_at(corpus, positions[:SHOWN_DOCUMENTS], DocumentRow.id, *CONTENT) if positions else []
    return ErasurePreview(
        documents=len(positions),
        not_found=len(ids) - len(positions) if ids else 0,
        examples=[*map(DocumentView.of, rows)],
    )


def _matching(corpus: CorpusRow, request: ErasureRequest) -> list[int]:
    check_fields(corpus.read_as, request.values_by_field)
    matches = np.ones(corpus.documents or 0, bool)
    for name, values in request.values_by_field.items():
        column = MetadataColumn(corpus, name)
        matches &= column.is_one_of([*filter(None, map(CellReader(column.type).text, values))])
    return np.flatnonzero(matches).tolist()


def _corpus(id: str) -> CorpusRow:
    with reading() as session:
        return find(session, CorpusRow, id)
