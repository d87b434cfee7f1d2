"""An evaluation as it is asked for and as it is shown."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from app.creation import Accepted
from app.errors import ProblemDetails
from engine.fields import Name
from engine.quality.catalog import MeasureOptions
from engine.quality.options import Coherence, Perplexity

EXAMPLE: dict[str, Any] = {
    "corpus_id": "corpus_663fe1a32a7ea474d4157",
    "measures": [{"name": "perplexity"}, {"name": "coherence", "words": 20}],
}


class EvaluationRequest(BaseModel):
    """Which measures to take, and on which corpus."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [EXAMPLE]})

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
