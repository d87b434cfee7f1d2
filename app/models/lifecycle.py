"""Models: training, listing and deleting them."""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.http.creation import Accepted, Creation
from app.http.paging import Page, Paging
from app.loaded.served import ModelName, forget_recent_models
from app.models.schemas import ModelRequest, ModelView
from engine.encoder.sources import allowed_source
from engine.training.options import TrainingOptions
from store import garbage
from store.database import reading, writing
from store.models import find_model
from store.problems import Problem
from store.products import find, order, ready, remove
from store.settings import settings
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow
from store.tables.taggings import AliasRow

router = APIRouter(prefix="/v1/models", tags=["models"])


@router.post("", status_code=202)
def create_model(request: ModelRequest, creation: Creation) -> Accepted:
    """Train a model on a corpus, in a job."""
    return creation.once(Accepted, request, lambda session: order_model(session, request))


@router.get("")
def list_models(
    paging: Paging, corpus_id: Annotated[str | None, Query(description="Only this corpus's models.")] = None
) -> Page[ModelView]:
    """List models, the newest first."""
    query = select(ModelRow).filter_by(corpus_id=corpus_id) if corpus_id else select(ModelRow)
    return paging.newest_first(query, ModelRow.id, ModelView.model_validate)


@router.get("/{model_id}")
def get_model(model_id: ModelName) -> ModelView:
    """Get a model, by id or alias: every option as resolved, its figures, and why training stopped."""
    with reading() as session:
        return ModelView.model_validate(find_model(session, model_id))


@router.delete("/{model_id}", status_code=204)
def delete_model(model_id: ModelName, afterwards: BackgroundTasks) -> None:
    """Delete a model with its stored tags and evaluations. It is refused while a job or an alias uses it."""
    with writing() as session:
        model = find_model(session, model_id)
        if alias := session.scalar(select(AliasRow.name).filter_by(model_id=model.id).limit(1)):
            raise Problem(409, f"The alias {alias!r} stands for this model. Move or delete the alias first.")
        remove(session, model)
    forget_recent_models()
    afterwards.add_task(garbage.collect)


def order_model(session: Session, request: ModelRequest) -> ModelRow:
    """Add a model that will be trained once its corpus and the models that it refers to are ready."""
    corpus = find(session, CorpusRow, request.corpus_id)
    earlier = {name: find_model(session, name) for name in request.earlier_models}
    replaced = [ready(find_model(session, request.replaces))] if request.replaces else []
    if request.continue_from:
        request = request.continuing(earlier[request.continue_from].options)
    elif request.encoder not in ("auto", "none"):
        allowed_source(request.encoder, settings().encoders)
    options = request.model_dump(mode="json", include=set(TrainingOptions.model_fields))
    for row in replaced:
        options["topics"] = _topics_to_replace(row, request.topics)
    payload = {
        "earlier": {name: row.id for name, row in earlier.items()},
        "replaces": replaced[0].id if replaced else None,
    }
    model = ModelRow(name=request.name, corpus_id=corpus.id, options=options)
    return order(
        session, model, "train", payload, needs=[corpus, *earlier.values(), *replaced], queue=request.queue
    )


def _topics_to_replace(model: ModelRow, asked: int | None) -> int:
    least = model.options["topics"]
    if asked is not None and asked < least:
        raise Problem(
            422, f"The model to replace has {least} topics. Ask for as many or more, or leave it out."
        )
    return asked or least
