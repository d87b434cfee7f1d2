"""Comparisons: several topic counts and seeds, trained by one request."""

from datetime import datetime
from itertools import product
from typing import Annotated, Any, Self

from fastapi import APIRouter, BackgroundTasks, Path
from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.http.creation import Accepted, Creation
from app.http.errors import ProblemDetails
from app.http.paging import Page, Paging
from app.models.routes import order_model
from app.models.schemas import ModelRequest
from app.quality.routes import figure
from engine.em.options import MAX_TOPICS
from engine.training.options import TrainingOptions
from engine.user_input import Name, UserInput
from store import garbage
from store.database import reading, writing
from store.files import RESULTS
from store.folders import Folder
from store.products import find, order, remove
from store.settings import Queue
from store.tables.models import ComparisonRow

MAX_MODELS = 60
EXAMPLE: dict[str, Any] = {
    "corpus_id": "corpus_663fe1a32a7ea474d4157",
    "topics": [10, 20, 40],
    "seeds": [0, 1, 2],
}

router = APIRouter(prefix="/v1/comparisons", tags=["quality"])
Id = Annotated[str, Path(examples=["comparison_6579a3c27d40b6e1f8a52"])]


class ComparisonRequest(UserInput):
    """A model is trained for each topic count with each seed."""

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    corpus_id: Name
    topics: list[Annotated[int, Field(ge=1, le=MAX_TOPICS)]] = Field(min_length=1, max_length=MAX_MODELS)
    seeds: list[Annotated[int, Field(ge=0, lt=2**32)]] = Field(
        [0, 1], min_length=1, max_length=10, description="Stability needs at least two."
    )
    options: TrainingOptions = Field({}, validate_default=True, description="Those of every model.")
    queue: Queue = Field("cpu", description="Which workers may take the training jobs.")

    @model_validator(mode="after")
    def _is_a_small_grid(self) -> Self:
        if self.options.topics or self.options.seed:
            raise ValueError("give `topics` and `seeds` as lists, beside `options`")
        self.topics, self.seeds = sorted(set(self.topics)), sorted(set(self.seeds))
        if (count := len(self.topics) * len(self.seeds)) > MAX_MODELS:
            raise ValueError(f"this makes {count} models; ask for at most {MAX_MODELS}")
        return self


class ComparisonFigures(BaseModel):
    perplexity: float | None = figure("On the same held-out passages for every model.", 2480.5)
    npmi: float | None = figure("Of the top 10 words.", 0.14)
    diversity: float | None = figure("The share of distinct words among all top 10s.", 0.83)
    stability: float | None = figure("The share of topics that come back with another seed.", 0.75)
    flagged_topics: float = figure("How many topics have a finding.", 3)


class ComparedModel(ComparisonFigures):
    """One model."""

    model_id: str = Field(examples=["model_6579a3c1e42b07c1f09d2"])
    seed: int
    topic_stability: list[float | None] = Field(description="For each topic, the share of seeds with it.")


class TopicCount(ComparisonFigures):
    """The means over the models of one topic count."""

    topics: int = Field(examples=[20])
    seed_distance: float | None = figure("The mean Hellinger distance between matched topics.", 0.38)
    models: list[ComparedModel]


class ComparisonSummary(Accepted):
    """A comparison without its results."""

    corpus_id: str = Field(examples=[EXAMPLE["corpus_id"]])
    model_ids: list[str] = Field(
        description="Ordinary models, each with a training job of its own.",
        examples=[["model_6579a3c1e42b07c1f09d2"]],
    )
    created_at: datetime
    error: ProblemDetails | None = Field(description="Why its job failed.", examples=[None])


class Comparison(ComparisonSummary):
    """How models with several topic counts and seeds compare. Those that failed are left out."""

    results: list[TopicCount] | None = Field(None, description="Null until the job succeeds.")
    best: dict[str, int | None] | None = Field(
        None, description="The best topic count by each measure.", examples=[{"perplexity": 40, "npmi": 20}]
    )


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
    shared = request.options.asked | {"corpus_id": request.corpus_id, "queue": request.queue}
    models = []
    for topics, seed in product(request.topics, request.seeds):
        own = {"topics": topics, "seed": seed, "name": f"{topics} topics, seed {seed}"}
        models.append(order_model(session, ModelRequest.model_validate(shared | own)))
    row = ComparisonRow(corpus_id=request.corpus_id, model_ids=[model.id for model in models])
    return order(session, row, "compare", parts=models)
