"""Models: training, listing and renaming them."""

from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.cache.served_models import ModelName, forget_recent_models
from app.http.creation import Accepted, Creation
from app.http.name_search import NameSearch, named
from app.http.paging import Page, Paging
from app.models.schemas import ModelChange, ModelRequest, ModelView
from engine.encoder.sources import allowed_source, find_source
from engine.training.options import TrainingOptions
from engine.user_input import Name
from store.database import reading, writing
from store.models import find_model
from store.problems import Problem
from store.products import find, order
from store.settings import settings
from store.tables.base import Json
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow

router = APIRouter(prefix="/v1/models", tags=["models"])


@router.post("", status_code=202)
def create_model(request: ModelRequest, creation: Creation) -> Accepted:
    """Train a model on a corpus, in a job."""
    return creation.once(Accepted, request, lambda session: order_model(session, request))


@router.get("")
def list_models(
    paging: Paging,
    corpus_id: Annotated[Name | None, Query(description="Only this corpus's models.")] = None,
    parent_id: Annotated[Name | None, Query(description="Only this model's children.")] = None,
    name: NameSearch = None,
) -> Page[ModelView]:
    """List models, the newest first."""
    wanted = {"corpus_id": corpus_id, "parent_id": parent_id}
    query = select(ModelRow).filter_by(**{column: id for column, id in wanted.items() if id})
    return paging.newest_first(named(query, ModelRow, name), ModelRow.id, ModelView.model_validate)


@router.get("/{model_id}")
def get_model(model_id: ModelName) -> ModelView:
    """Get a model, by id or alias: every option as resolved, its figures, its verdict and its lineage."""
    with reading() as session:
        return ModelView.model_validate(find_model(session, model_id))


@router.patch("/{model_id}")
def change_model(model_id: ModelName, change: ModelChange) -> ModelView:
    """Rename a model, or set the seed words and stop words that its later rounds will be trained with."""
    with writing() as session:
        row = find_model(session, model_id)
        for field, value in change.model_dump(exclude_unset=True).items():
            setattr(row, field, value)
        changed = ModelView.model_validate(row)
    forget_recent_models()
    return changed


def order_model(session: Session, request: ModelRequest) -> ModelRow:
    """Add a model that will be trained once its corpus and the models that it refers to are ready."""
    _check_workers(request)
    if (request.categories or request.label_field) and request.starts_afresh:
        raise Problem(
            422,
            "Categories say where topics start. Leave out `start`, the `thesis` preset, `keep` and `avoid`.",
        )
    corpus = find(session, CorpusRow, request.corpus_id)
    earlier = {name: find_model(session, name) for name in request.earlier_models}
    base = earlier[request.continue_from] if request.continue_from else None
    replaced = find_model(session, request.replaces) if request.replaces else None
    parent = replaced or base
    payload = {
        "earlier": {name: row.id for name, row in earlier.items()},
        "replaces": replaced and replaced.id,
        "afresh": base is None and request.starts_afresh,
        "categories": [each.model_dump() for each in request.categories],
    }
    if base:
        request = request.continuing(base.options)
    elif request.encoder not in ("auto", "none"):
        allowed_source(request.encoder, settings().encoders)
    requested_encoder = request.asked.get("encoder", parent.requested_encoder if parent else "auto")
    if parent:
        reading_options = _inherited_reading(parent) if not base and corpus.ordered else {}
        if "others" not in request.asked and not parent.options.get("others", True):
            request = request.model_validate(request.asked | {"others": False})
        request = request.inheriting(parent.seeds, parent.stop_words, reading_options)
    model = ModelRow(
        name=request.name or (parent and parent.name),
        corpus_id=corpus.id,
        parent_id=parent and parent.id,
        options=request.model_dump(mode="json", include=set(TrainingOptions.model_fields)),
        requested_encoder=requested_encoder,
        seeds=request.seeds,
        stop_words=request.vocabulary.extra_stop_words,
    )
    needs = [corpus, *earlier.values(), *filter(None, [replaced])]
    return order(session, model, "train", payload, needs=needs, queue=request.queue, workers=request.workers)


def _inherited_reading(parent: ModelRow) -> Json:
    """How the parent reads text, so that their answers compare; without its encoder, what was asked for."""
    unit, sentiment = parent.unit or {}, parent.sentiment or {}
    asked = {"unit": unit.get("asked", "auto"), "sentiment": sentiment.get("asked", "auto")}
    used = parent.encoder["name"] if parent.encoder else "none"
    if used == "none" or not find_source(used, settings().encoders):
        return asked | {"encoder": parent.requested_encoder}
    return {"encoder": used, "unit": unit["value"], "sentiment": sentiment["value"] or asked["sentiment"]}


def _check_workers(request: ModelRequest) -> None:
    if request.workers > 1 and settings().embedded:
        raise Problem(
            422,
            "An embedded service has one worker, which uses all its cores. Leave `workers` out, or run "
            "workers on Postgres, each with CONTOPIC_WORKER_ADDRESS.",
        )
    if request.workers > 1 and request.batches:
        raise Problem(
            422,
            "With `batches`, workers would exchange n_wt after each batch. Leave one of the options out.",
        )
