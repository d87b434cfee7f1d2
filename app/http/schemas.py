"""Fields that the requests and answers of several resources have."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, StrictInt, model_validator

from engine.text import Text
from engine.user_input import UserInput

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


class RequestBody(UserInput):
    pass


# Checking its length also refuses a lone surrogate, which no answer could carry.
Short = Annotated[str, Field(max_length=100_000)]


class NewDocument(RequestBody):
    """A text, or tokens to use as they are. A bare string stands for `{"text": ...}`."""

    id: Short | Annotated[StrictInt, Field(ge=-(2**63), lt=2**63)] | None = Field(
        None, description="It stays with the document and its results."
    )
    text: str | None = None
    tokens: list[Short] | None = Field(
        None, description="For offsets, they count as joined by single spaces."
    )
    meta: dict[str, Any] | None = Field(None, description="A corpus keeps it; tagging ignores it.")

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


NoTopicReason = Literal["no_answer", "no_words", "unlike_every_topic"]


class NoTopicReasons(BaseModel):
    """The documents with no topic, by reason."""

    no_answer: int = Field(description="They only decline to answer, as `No comment` does.", examples=[0])
    no_words: int = Field(
        description="They are empty, or have only words that the model passes over.", examples=[1]
    )
    unlike_every_topic: int = Field(description="Their `fit` is under 0.5.", examples=[0])
