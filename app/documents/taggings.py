"""Taggings: whole corpora that a model has tagged."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Path
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.cache.served_models import ModelName
from app.http.creation import Accepted, Creation
from app.http.paging import Page, Paging
from app.http.schemas import ModelId, RequestBody
from store import garbage
from store.database import reading, writing
from store.models import find_model
from store.problems import Problem
from store.products import find, order, remove
from store.settings import Queue
from store.tables.corpora import CorpusRow
from store.tables.models import TaggingRow

router = APIRouter(prefix="/v1/models/{model_id}/taggings", tags=["documents"])


class TaggingRequest(RequestBody):
    corpus_id: str = Field(examples=["corpus_663fe1a32a7ea474d4157"])
    queue: Queue = Field("cpu", description="Which workers may take the job.")


class Tagging(Accepted):
    """Once it has succeeded, pass its `corpus_id` to the model's documents, search, trends and exports."""

    model_id: ModelId
    corpus_id: str = Field(examples=["corpus_663fe1a32a7ea474d4157"])
    created_at: datetime


@router.post("", status_code=202)
def create_tagging(model_id: ModelName, request: TaggingRequest, creation: Creation) -> Tagging:
    """Tag a stored corpus in a job, and store its θ and tags. Asking again gives the same tagging."""

    def create(session: Session) -> TaggingRow:
        model, corpus = find_model(session, model_id), find(session, CorpusRow, request.corpus_id)
        if corpus.id == model.corpus_id and model.status != "succeeded":
            raise Problem(
                409, f"Training tags its own corpus, and {model.job_id} has not succeeded. Look at it."
            )
        key = {"model_id": model.id, "corpus_id": corpus.id}
        if earlier := session.scalar(select(TaggingRow).filter_by(**key)):
            if earlier.status not in ("failed", "cancelled"):
                return earlier
            remove(session, earlier)
        return order(session, TaggingRow(**key), "tag", needs=[model, corpus], queue=request.queue)

    return creation.once(Tagging, request, create)


@router.get("")
def list_taggings(model_id: ModelName, paging: Paging) -> Page[Tagging]:
    """List the corpora that a model has tagged, its training corpus among them, the newest first."""
    with reading() as session:
        query = select(TaggingRow).filter_by(model_id=find_model(session, model_id).id)
    return paging.newest_first(query, TaggingRow.id, Tagging.model_validate)


@router.delete("/{tagging_id}", status_code=204)
def delete_tagging(
    model_id: ModelName,
    tagging_id: Annotated[str, Path(examples=["tagging_663fe1a32a7ea474d4157"])],
    afterwards: BackgroundTasks,
) -> None:
    """Delete a corpus's stored θ and tags. Those of the training corpus go only with the model."""
    with writing() as session:
        model, tagging = find_model(session, model_id), find(session, TaggingRow, tagging_id)
        if tagging.model_id != model.id:
            raise Problem(404, f"{tagging.id} belongs to {tagging.model_id}. Name that model.")
        if tagging.corpus_id == model.corpus_id:
            raise Problem(409, "The training corpus's tags are part of the model. Delete the model instead.")
        remove(session, tagging)
    afterwards.add_task(garbage.collect)
