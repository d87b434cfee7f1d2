"""The bodies of requests to tag text, and of their answers."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from app.http.schemas import (
    Labels,
    Method,
    ModelId,
    NewDocument,
    NoTopicReason,
    Offsets,
    RequestBody,
    Theta,
    TopicIndex,
)
from engine.em.options import MAX_TOPICS
from engine.sentiment.scores import NEUTRAL_BAND
from engine.text import Text

MAX_DOCUMENTS = 10_000


class Documents(RequestBody):
    documents: list[NewDocument] = Field(
        max_length=MAX_DOCUMENTS, examples=[[{"id": "a", "text": "The bank raised its loan rate."}]]
    )

    @property
    def ids(self) -> list[str | int | None]:
        return [document.id for document in self.documents]

    @property
    def texts(self) -> list[Text]:
        return [document.content for document in self.documents]


class TagOptions(RequestBody):
    top: Annotated[int, Field(ge=1, le=MAX_TOPICS)] | Literal["all"] = Field(
        3, description="How many topics for each token, likeliest first; `all` gives the full p(t|i)."
    )
    context: bool = Field(False, description="Also give θ_ti, the topics of each token's context.")
    method: Method = "mean"
    offsets: Offsets = "code_points"
    layout: Literal["tokens", "columns"] = Field(
        "tokens", description="An object for each token, or compact arrays of the known tokens."
    )


class TokenTopic(BaseModel):
    topic: TopicIndex
    p: float = Field(description="p(t|i).", examples=[0.98])


class Token(BaseModel):
    text: str = Field(description="The original form, `text[start:end]`.", examples=["Bank"])
    start: int = Field(examples=[4])
    end: int = Field(examples=[8])
    word: str | None = Field(description="The vocabulary's entry; null outside it.", examples=["bank"])
    phrase: str | None = Field(
        None, description="The phrase that the token stands in, if any.", examples=[None]
    )
    topics: list[TokenTopic] = Field(description="Likeliest first; empty for an unknown word.")
    context: list[float] | None = Field(None, description="θ_ti by topic index, on request.", examples=[None])


class Columns(BaseModel):
    """Arrays with an entry for each known token."""

    start: list[int] = Field(examples=[[4]])
    end: list[int] = Field(examples=[[8]])
    word: list[str] = Field(examples=[["bank"]])
    phrase: list[str | None] = Field(examples=[[None]])
    topics: list[list[int]] = Field(examples=[[[1, 0]]])
    p: list[list[float]] = Field(examples=[[[0.98, 0.02]]])
    context: list[list[float]] | None = Field(None, examples=[None])


class Mention(BaseModel):
    """`text[start:end]` is on one topic."""

    start: int = Field(examples=[0])
    end: int = Field(examples=[30])
    topic: TopicIndex
    sentiment: float | None = Field(
        description=f"From −1, a complaint, to 1, praise; neutral within {NEUTRAL_BAND} of 0. "
        "Null if the model reads no sentiment.",
        examples=[-0.82],
    )


class ThetaResult(BaseModel):
    id: str | int | None = Field(examples=["a"])
    theta: Theta
    known_tokens: int = Field(description="How many of the tokens are in the vocabulary.", examples=[3])
    fit: float = Field(
        description="How well it fits the topics, from 0 to 1. It is no probability.", examples=[0.94]
    )
    topic: int | None = Field(
        description="The largest of those that it mentions; null where `fit` is under 0.5.", examples=[1]
    )
    no_topic_reason: NoTopicReason | None = Field(description="Why `topic` is null.", examples=[None])
    mentions: list[Mention] = Field(description="In the order of the text; none where `topic` is null.")


class TagResult(ThetaResult):
    tokens: list[Token] = Field([], description="Every word of the text, in order, in the `tokens` layout.")
    columns: Columns | None = Field(None, description="In the `columns` layout.")


class TagRequest(TagOptions, Documents):
    pass


class ThetaRequest(Documents):
    method: Method = "mean"
    offsets: Offsets = "code_points"


class TagAnswer(BaseModel):
    model_id: ModelId
    labels: Labels
    results: list[TagResult]


class ThetaAnswer(BaseModel):
    model_id: ModelId
    labels: Labels
    results: list[ThetaResult]
