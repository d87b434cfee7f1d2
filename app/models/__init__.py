"""Models: training, listing and deleting them."""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query
from sqlalchemy import select

from app.creation import Accepted, Creation
from app.models.ordering import order_model
from app.models.schemas import Model, ModelRequest
from app.paging import Page, Paging
from app.serving.served import Name, forget
from store import garbage
from store.database import reading, writing
from store.models import find_model
from store.problems import Problem
from store.products import remove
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
) -> Page[Model]:
    """List models, the newest first."""
    query = select(ModelRow).filter_by(corpus_id=corpus_id) if corpus_id else select(ModelRow)
    return paging.newest_first(query, ModelRow.id, Model.model_validate)


@router.get("/{model_id}")
def get_model(model_id: Name) -> Model:
    """Get a model, by id or alias: every option as resolved, its figures, and why training stopped."""
    with reading() as session:
        return Model.model_validate(find_model(session, model_id))


@router.delete("/{model_id}", status_code=204)
def delete_model(model_id: Name, afterwards: BackgroundTasks) -> None:
    """Delete a model with its stored tags and evaluations. It is refused while a job or an alias uses it."""
    with writing() as session:
        model = find_model(session, model_id)
        if alias := session.scalar(select(AliasRow.name).filter_by(model_id=model.id).limit(1)):
            raise Problem(409, f"The alias {alias!r} stands for this model. Move or delete the alias first.")
        remove(session, model)
    forget()
    afterwards.add_task(garbage.collect)
