"""Evaluations: any measure of a model, on any corpus, in a job."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, BackgroundTasks, Path
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.cache.served_models import ModelName
from app.http.creation import Accepted, Creation
from app.http.errors import ProblemDetails
from app.http.paging import Page, Paging
from engine.quality.options import Coherence, MeasureOptions, Perplexity, reads_text
from engine.user_input import Name, UserInput
from store import garbage
from store.database import reading, writing
from store.files import DOCUMENTS_A_FILE, RESULTS, documents_file
from store.folders import Folder
from store.models import find_model
from store.problems import Problem
from store.products import find, order, ready, remove
from store.tables.corpora import CorpusRow
from store.tables.models import EvaluationRow

EXAMPLE: dict[str, Any] = {
    "corpus_id": "corpus_663fe1a32a7ea474d4157",
    "measures": [{"name": "perplexity"}, {"name": "coherence", "words": 20}],
}

router = APIRouter(prefix="/v1", tags=["quality"])
Id = Annotated[str, Path(examples=["evaluation_6579a3c25b1e07d4a9c31"])]


class EvaluationRequest(UserInput):
    """Which measures to take, and on which corpus."""

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    corpus_id: Name | None = Field(None, description="By default, the corpus that the model was trained on.")
    measures: list[MeasureOptions] = Field(
        [Perplexity(), Coherence()], min_length=1, max_length=32, description="A name may come several times."
    )


class Result(BaseModel):
    """One measure. Its values for the model stand beside these fields; null is an undefined value."""

    model_config = ConfigDict(extra="allow")

    measure: dict[str, Any] = Field(description="Its options, resolved.", examples=[{"name": "perplexity"}])
    topics: list[dict[str, Any]] = Field(examples=[[{"index": 0, "perplexity": 1840.2}]])


class EvaluationSummary(Accepted):
    """An evaluation without its results."""

    model_id: str = Field(examples=["model_6579a3c1e42b07c1f09d2"])
    corpus_id: str | None = Field(examples=[EXAMPLE["corpus_id"]])
    created_at: datetime
    error: ProblemDetails | None = Field(description="Why its job failed.", examples=[None])


class Evaluation(EvaluationSummary):
    """Measures of one model."""

    results: list[Result] | None = Field(description="In the order asked for; null until the job succeeds.")


class DocumentResults(BaseModel):
    """One document's values."""

    id: str = Field(examples=["ticket-17"])
    results: list[dict[str, bool | int | float | None]] = Field(
        description="For each measure, in order.", examples=[[{"perplexity": 2210.7}, {}]]
    )


@router.post("/models/{id}/evaluations", status_code=202)
def create_evaluation(id: ModelName, request: EvaluationRequest, creation: Creation) -> Accepted:
    """Take measures of a model, in a job that waits for the model and the corpus."""
    return creation.once(Accepted, request, lambda session: _order(session, id, request))


@router.get("/models/{id}/evaluations")
def list_evaluations(id: ModelName, paging: Paging) -> Page[EvaluationSummary]:
    """List a model's evaluations, the newest first."""
    with reading() as session:
        query = select(EvaluationRow).filter_by(model_id=find_model(session, id).id)
    return paging.newest_first(query, EvaluationRow.id, EvaluationSummary.model_validate)


@router.get("/evaluations/{id}")
def get_evaluation(id: Id) -> Evaluation:
    """Get an evaluation, with each measure's values for the model and its topics once it has succeeded."""
    with reading() as session:
        row = find(session, EvaluationRow, id)
    results = Folder(row.folder).read_json(RESULTS) if row.status == "succeeded" else None
    return Evaluation(**dict(EvaluationSummary.model_validate(row)), results=results)


@router.get("/evaluations/{id}/documents")
def list_evaluated_documents(id: Id, paging: Paging) -> Page[DocumentResults]:
    """List each measure's values for each document, in the corpus's order."""
    with reading() as session:
        row = ready(find(session, EvaluationRow, id))
    start, end = paging.start, min(paging.start + paging.limit, row.documents)
    files = range(start // DOCUMENTS_A_FILE, -(-end // DOCUMENTS_A_FILE)) if start < end else ()
    items = [item for number in files for item in Folder(row.folder).read_json(documents_file(number))]
    page = items[start % DOCUMENTS_A_FILE :][: paging.limit]
    return Page[DocumentResults](items=page, next=str(end - 1) if end < row.documents else None)


@router.delete("/evaluations/{id}", status_code=204)
def delete_evaluation(id: Id, afterwards: BackgroundTasks) -> None:
    """Delete an evaluation whose job has ended."""
    with writing() as session:
        remove(session, find(session, EvaluationRow, id))
    afterwards.add_task(garbage.collect)


def _order(session: Session, model_id: str, request: EvaluationRequest) -> EvaluationRow:
    model = find_model(session, model_id)
    corpus_id = request.corpus_id or model.corpus_id
    if corpus_id is None and any(map(reads_text, request.measures)):
        raise Problem(422, "An imported model has no corpus of its own. Name one as `corpus_id`.")
    retrains = any(isinstance(each, Perplexity) and each.holdout for each in request.measures)
    if retrains and corpus_id != model.corpus_id:
        raise Problem(422, "`holdout` applies to the model's own corpus. Leave out either it or `corpus_id`.")
    corpora = [find(session, CorpusRow, corpus_id)] if corpus_id else []
    options = request.model_dump(mode="json", include={"measures"})
    row = EvaluationRow(model_id=model.id, corpus_id=corpus_id, options=options)
    return order(session, row, "evaluate", needs=[model, *corpora])
