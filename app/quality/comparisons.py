"""Comparisons: several topic counts and seeds, trained by one request."""

from itertools import product
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Path
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.creation import Creation
from app.models.ordering import order_model
from app.models.schemas import ModelRequest
from app.paging import Page, Paging
from app.quality.comparison_schemas import Comparison, ComparisonRequest, ComparisonSummary
from store import garbage
from store.database import reading, writing
from store.evaluations import RESULTS
from store.folders import Folder
from store.products import find, order, remove
from store.tables.evaluations import ComparisonRow

router = APIRouter(prefix="/v1/comparisons")
Id = Annotated[str, Path(examples=["comparison_6579a3c27d40b6e1f8a52"])]


@router.post("", status_code=202)
def create_comparison(request: ComparisonRequest, creation: Creation) -> ComparisonSummary:
    """Train a model for each topic count and seed, then compare them. The job ends after all of theirs."""
    return creation.once(ComparisonSummary, request, lambda session: _order(session, request))


@router.get("")
def list_comparisons(paging: Paging) -> Page[ComparisonSummary]:
    """List comparisons, the newest first."""
    return paging.newest_first(select(ComparisonRow), ComparisonRow.id, ComparisonSummary.model_validate)


@router.get("/{id}")
def get_comparison(id: Id) -> Comparison:
    """Get a comparison: held-out perplexity, coherence, diversity and stability for each topic count."""
    with reading() as session:
        row = find(session, ComparisonRow, id)
    results = Folder(row.folder).read_json(RESULTS) if row.status == "succeeded" else {}
    return Comparison(**dict(ComparisonSummary.model_validate(row)), **results)


@router.delete("/{id}", status_code=204)
def delete_comparison(id: Id, afterwards: BackgroundTasks) -> None:
    """Delete a comparison whose job has ended. Its models stay."""
    with writing() as session:
        remove(session, find(session, ComparisonRow, id))
    afterwards.add_task(garbage.collect)


def _order(session: Session, request: ComparisonRequest) -> ComparisonRow:
    shared = request.options.model_dump(mode="json") | {
        "corpus_id": request.corpus_id,
        "queue": request.queue,
    }
    models = []
    for topics, seed in product(request.topics, request.seeds):
        own = {"topics": topics, "seed": seed, "name": f"{topics} topics, seed {seed}"}
        models.append(order_model(session, ModelRequest.model_validate(shared | own)))
    row = ComparisonRow(corpus_id=request.corpus_id, model_ids=[model.id for model in models])
    return order(session, row, "compare", after=models)
