"""A model as it is asked for and as it is shown."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from app.http.creation import Accepted
from app.http.errors import ProblemDetails
from engine.em.state import StopReason
from engine.fields import Name
from engine.training.options import TrainingOptions
from store.settings import Queue


class ModelRequest(TrainingOptions):
    """Only `corpus_id` is required. What is left out comes from the preset, or is chosen from the corpus."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"corpus_id": "corpus_663fe1a32a7ea474d4157", "topics": 20}]}
    )

    corpus_id: Name = Field(description="Training waits for a corpus that is still being read.")
    name: Name | None = Field(None, description="For people to recognise the model by.")
    replaces: Name | None = Field(
        None, description="A model, by id or alias, whose topic indexes and labels the new one takes over."
    )
    queue: Queue = Field("cpu", description="Which workers may take the job.")


class TrainingFigures(BaseModel):
    """What training saw and reached; null until it has ended."""

    documents: int | None = Field(None, examples=[18846])
    tokens: int | None = Field(None, description="Those of words in the vocabulary.", examples=[2350112])
    words: int | None = Field(None, description="The size of the vocabulary.", examples=[28514])
    passes: int | None = Field(None, examples=[17])
    perplexity: float | None = Field(None, description="On held-out passages.", examples=[3684.2])
    why_no_perplexity: str | None = Field(None, examples=[None])
    in_sample_perplexity: float | None = Field(None, description="It flatters; choose nothing by it.")
    devices: list[str] = Field(
        [], description="The kind of each device that trained it.", examples=[["cpu", "cpu"]]
    )
    seconds: dict[str, float] = Field({}, description="The time that each stage of the job took.")


class EncoderView(BaseModel):
    name: str = Field(
        description="`none` for words alone.", examples=["sentence-transformers/all-MiniLM-L6-v2"]
    )
    reason: str = Field(description="Why this one, or why none.", examples=["The request named it."])


class ModelView(Accepted):
    """A topic model."""

    name: str | None = Field(examples=["support tickets"])
    corpus_id: str | None = Field(
        description="Null for an imported model.", examples=["corpus_663fe1a32a7ea474d4157"]
    )
    created_at: datetime
    options: dict[str, Any] = Field(
        description="The options of `POST /v1/models`; once training has ended, each as it was resolved.",
        examples=[{"topics": 20, "preset": "default", "seed": 0}],
    )
    figures: TrainingFigures
    encoder: EncoderView | None = Field(
        description="Null until training has ended, and for a model of 0.1.0."
    )
    stop_reason: StopReason | None = Field(description="Why training stopped.")
    warnings: list[str] = Field(description="What was in doubt, in plain words.", examples=[[]])
    error: ProblemDetails | None = Field(description="Why its job failed.", examples=[None])
