"""A model as it is asked for and as it is shown."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.http.creation import Accepted
from app.http.errors import ProblemDetails
from app.http.schemas import RequestBody
from engine.editing.category_lists import MAX_EXAMPLES
from engine.editing.edits import GivenCategory
from engine.editing.lineage import ChangeKind
from engine.em.options import MAX_TOPICS
from engine.em.state import StopReason
from engine.model.clause_reader import Unit
from engine.quality.verdict import Verdict
from engine.text.options import Words
from engine.training.options import TrainingOptions
from engine.user_input import Name
from store.groups import MAX_WORKERS
from store.settings import Queue

Seeds = Annotated[
    list[Annotated[list[Name], Field(min_length=1, max_length=1000, fail_fast=True)]],
    Field(max_length=MAX_TOPICS, description="A list of words for each topic that later rounds should have."),
]
StopWords = Annotated[Words, Field(description="As `vocabulary.extra_stop_words`.")]


class ModelRequest(TrainingOptions):
    """Only `corpus_id` is required. What is left out comes from the preset, or is chosen from the corpus."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"corpus_id": "corpus_663fe1a32a7ea474d4157", "topics": 20}]}
    )

    corpus_id: Name = Field(description="Training waits for a corpus that is still being read.")
    name: Name | None = Field(None, description="For people to recognise the model by.")
    replaces: Name | None = Field(
        None,
        description="A model, by id or alias, whose subjects keep their indexes and names in the new one.",
    )
    categories: list[GivenCategory] = Field(
        [],
        max_length=MAX_TOPICS,
        description="Category k is topic k. In a retraining, it is the topic of that name, or a new one.",
    )
    queue: Queue = Field("cpu", description="Which workers may take the job.")
    workers: int = Field(
        1,
        ge=1,
        le=MAX_WORKERS,
        description="How many workers share the job. It waits until so many that have an address are idle.",
    )

    @model_validator(mode="after")
    def _has_usable_categories(self) -> Self:
        labels = [each.label.casefold() for each in self.categories]
        if len(set(labels)) < len(labels):
            raise ValueError("two of the `categories` have one label")
        if sum(len(each.texts) + len(each.document_ids) for each in self.categories) > MAX_EXAMPLES:
            raise ValueError(f"the `categories` may have {MAX_EXAMPLES:,} examples in all")
        if not (self.others or labels or self.label_field or self.replaces or self.continue_from):
            raise ValueError("`others` is for `categories`, a `label_field` or a retraining")
        return self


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
    workers: int = Field(1, description="How many shared the job. `devices` are those of the first.")
    example_texts: int = Field(0, description="How many texts it holds as examples, also in its file.")
    seconds: dict[str, float] = Field({}, description="The time that each stage of the job took.")


class EncoderView(BaseModel):
    name: str = Field(
        description="`none` for words alone.", examples=["sentence-transformers/all-MiniLM-L6-v2"]
    )
    reason: str = Field(
        description="Why this one, or why none.",
        examples=["The texts are short, and it knows their language."],
    )


class UnitView(BaseModel):
    value: Unit = Field(description="What its topics were found from.")
    reason: str = Field(examples=["The documents give opinions, in about 11.2 clauses each."])


class SentimentView(BaseModel):
    value: bool = Field(description="Whether its mentions have a sentiment.")
    reason: str = Field(examples=["The request asked for it."])


class ModelChange(RequestBody):
    """What is left out stays as it is."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "support tickets"}]})

    name: Name | None = None
    seeds: Seeds = Field([])
    stop_words: StopWords = Field([])


class ChangeView(BaseModel):
    kind: ChangeKind
    topics: list[int] = Field(
        description="The topic that was merged into or split comes first.", examples=[[1, 4]]
    )
    text: str = Field(examples=["Topic 7 (said, told) was removed."])
    documents: int | None = Field(
        None, description="Those that left or joined one of these topics; null with no corpus.", examples=[57]
    )


class ModelView(Accepted):
    """A topic model."""

    name: str | None = Field(examples=["support tickets"])
    corpus_id: str | None = Field(
        description="Null for an imported model.", examples=["corpus_663fe1a32a7ea474d4157"]
    )
    parent_id: str | None = Field(
        description="The model that it was edited or retrained from.", examples=[None]
    )
    origin: Literal["trained", "imported", "edited", "replaced", "continued"]
    changes: list[ChangeView] = Field(description="How it differs from its parent.", examples=[[]])
    seeds: list[list[str]] = Field(description="Later rounds are trained with these.", examples=[[]])
    stop_words: list[str] = Field(description="Later rounds leave these out.", examples=[[]])
    verdict: Verdict | None = Field(description="Null for a model that is imported, or of 0.1.0.")
    created_at: datetime
    options: dict[str, Any] = Field(
        description="The options of `POST /v1/models`; once training has ended, each as it was resolved.",
        examples=[{"topics": 20, "preset": "default", "seed": 0}],
    )
    figures: TrainingFigures
    encoder: EncoderView | None = Field(
        description="Null until training has ended, and for a model of 0.1.0."
    )
    unit: UnitView | None = Field(description="Null until training has ended.")
    sentiment: SentimentView | None = Field(description="Null until training has ended.")
    stop_reason: StopReason | None = Field(description="Why training stopped.")
    warnings: list[str] = Field(description="What was in doubt, in plain words.", examples=[[]])
    error: ProblemDetails | None = Field(description="Why its job failed.", examples=[None])
