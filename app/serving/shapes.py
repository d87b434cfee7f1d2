"""The bodies of requests to tag text, and of their answers."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from engine.em.options import MAX_TOPICS
from engine.text import Text

MAX_DOCUMENTS = 10_000

# Checking its length also refuses a lone surrogate, which no answer could carry.
Short = Annotated[str, Field(max_length=100_000)]
ModelId = Annotated[
    str, Field(description="The model that answered.", examples=["model_6579a3c1e42b07c1f09d2"])
]
Labels = Annotated[
    list[str], Field(description="Each topic's label, by index.", examples=[["pets", "loans"]])
]
TopicIndex = Annotated[
    int, Field(description="A topic's index, the same in every answer and export.", examples=[1])
]
Theta = Annotated[
    list[float] | None,
    Field(description="The share of each topic; null where no word is known.", examples=[[0.02, 0.98]]),
]
Method = Annotated[
    Literal["mean", "geometric"],
    Field(
        description="θ as the mean of the tokens' p(t|i), or as the geometric mean of their contexts' θ_ti."
    ),
]
Offsets = Annotated[
    Literal["code_points", "utf16"],
    Field(description="What offsets count: code points as in Python, or UTF-16 units as in JavaScript."),
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class NewDocument(Strict):
    """A text, or tokens to use as they are. A bare string stands for `{"text": ...}`."""

    id: Short | Annotated[int, Field(ge=-(2**63), lt=2**63)] | None = Field(
        None, description="Comes back with the result."
    )
    text: str | None = None
    tokens: list[Short] | None = Field(
        None, description="For offsets, they count as joined by single spaces."
    )
    meta: dict[str, Any] | None = Field(
        None, description="Ignored, so that a corpus's documents can be sent."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.text is None) == (self.tokens is None):
            raise ValueError("give either `text` or `tokens`")
        return self

    @property
    def content(self) -> Text:
        return self.text or self.tokens or ""


class Documents(Strict):
    documents: list[NewDocument] = Field(
        max_length=MAX_DOCUMENTS, examples=[[{"id": "a", "text": "The bank raised its loan rate."}]]
    )


class TagOptions(Strict):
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
    topics: list[TokenTopic] = Field(description="Likeliest first; empty for an unknown word.")
    context: list[float] | None = Field(None, description="θ_ti by topic index, on request.", examples=[None])


class Columns(BaseModel):
    """Arrays with an entry for each known token."""

    start: list[int] = Field(examples=[[4]])
    end: list[int] = Field(examples=[[8]])
    word: list[str] = Field(examples=[["bank"]])
    topics: list[list[int]] = Field(examples=[[[1, 0]]])
    p: list[list[float]] = Field(examples=[[[0.98, 0.02]]])
    context: list[list[float]] | None = Field(None, examples=[None])


class ThetaResult(BaseModel):
    id: str | int | None = Field(examples=["a"])
    theta: Theta
    known_tokens: int = Field(description="How many of the tokens are in the vocabulary.", examples=[3])


class TagResult(ThetaResult):
    tokens: list[Token] = Field([], description="Every word of the text, in order, in the `tokens` layout.")
    columns: Columns | None = Field(None, description="In the `columns` layout.")
