"""Names and summaries that a language model writes, where the operator has set one."""

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.cache.served_models import ModelName, forget_recent_models
from app.http.creation import Accepted, Creation
from app.http.schemas import ModelId, RequestBody
from engine.em.options import MAX_TOPICS
from store.database import reading, writing
from store.models import find_model
from store.products import add_job, check_queue_depth, find, ready
from store.settings import settings
from store.tables.corpora import CorpusRow
from store.tables.jobs import ACTIVE, JobRow
from store.tables.models import WrittenNameRow
from store.written_names import check_naming_is_on, written_names

router = APIRouter(prefix="/v1/models/{model_id}/names", tags=["topics"])


class NamingRequest(RequestBody):
    themes: int | None = Field(
        None,
        ge=1,
        le=MAX_TOPICS,
        description="The cut of the tree whose themes are named, as in `hierarchy`.",
    )


class WrittenNameView(BaseModel):
    node: int = Field(description="A topic's index, or a theme's `id` in `hierarchy`.", examples=[1])
    name: str = Field(examples=["Loans"])
    summary: str = Field(examples=["The rates that banks charge for loans."])


class WrittenNames(BaseModel):
    model_id: ModelId
    writer: str | None = Field(
        description="The language model of the settings; null where naming is off.", examples=["gpt-4o-mini"]
    )
    job_id: str | None = Field(description="A job that is writing them now.", examples=[None])
    items: list[WrittenNameView]


@router.get("")
def list_written_names(model_id: ModelName) -> WrittenNames:
    """List the names that a language model has written, and say whether one is set."""
    with reading() as session:
        model = ready(find_model(session, model_id))
        naming = (
            select(JobRow.id).filter_by(kind="name", subject_id=model.id).where(JobRow.status.in_(ACTIVE))
        )
        rows = written_names(session, model.id).values()
        return WrittenNames(
            model_id=model.id,
            writer=settings().naming_url and settings().naming_model,
            job_id=session.scalar(naming.limit(1)),
            items=[WrittenNameView.model_validate(row, from_attributes=True) for row in rows],
        )


@router.post("", status_code=202)
def write_names(model_id: ModelName, request: NamingRequest, creation: Creation) -> Accepted:
    """Have the operator's language model name and summarise the topics and themes. A user's names stay.

    It is sent each topic's words and a few lines of its documents. The answer's `id` is the model's.
    """

    def create(session: Session) -> Accepted:
        model = find_model(session, model_id)
        check_naming_is_on()
        check_queue_depth(session)
        needs = [model, find(session, CorpusRow, model.corpus_id)] if model.corpus_id else [model]
        job = add_job(
            session, JobRow(kind="name", subject_id=model.id, payload=request.model_dump()), needs=needs
        )
        return Accepted(id=model.id, job_id=job.id, status=job.status)

    return creation.once(Accepted, request, create)


@router.delete("", status_code=204)
def delete_written_names(model_id: ModelName) -> None:
    """Delete the written names and summaries, so that the automatic labels and descriptions come back."""
    with writing() as session:
        session.execute(delete(WrittenNameRow).filter_by(model_id=find_model(session, model_id).id))
    forget_recent_models()
