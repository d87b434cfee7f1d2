"""A job as it is shown."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from app.http.errors import ProblemDetails
from store.tables.jobs import Status


class ProgressView(BaseModel):
    """How far a job is. For a model, `done` and `total` count passes; further figures may follow."""

    model_config = ConfigDict(extra="allow")

    stage: str = Field(
        "waiting",
        description="For a model: encoding, embedding, starting, training, tagging, measuring, done.",
        examples=["training"],
    )
    done: int = Field(0, examples=[12])
    total: int | None = Field(None, description="Training may converge before it.", examples=[100])
    seconds_left: float | None = Field(
        None, description="In this stage, if it runs to `total`.", examples=[3.5]
    )
    perplexity: float | None = Field(None, description="On held-out text.", examples=[3684.2])


class Event(ProgressView):
    """A moment in a job. An attempt that resumes from a checkpoint repeats the passes after it."""

    id: int = Field(examples=[13])
    attempt: int = Field(examples=[1])
    time: datetime


class JobView(BaseModel):
    """Work in the background."""

    model_config = ConfigDict(from_attributes=True)

    id: str = Field(examples=["job_6579a3c1e42c5e0a4b7713"])
    kind: str = Field(examples=["train"])
    subject_id: str = Field(description="What it makes.", examples=["model_6579a3c1e42b07c1f09d2"])
    queue: str = Field(examples=["cpu"])
    workers: int = Field(description="How many workers it asks for.", examples=[1])
    status: Status
    waiting_for: str | None = Field(
        None, description="What a queued job waits for, in words: another job, or a worker.", examples=[None]
    )
    progress: ProgressView
    error: ProblemDetails | None = Field(examples=[None])
    attempt: int = Field(description="How often a worker has taken it.", examples=[1])
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
