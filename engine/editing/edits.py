"""The edits that a user can ask for."""

from collections.abc import Collection, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from engine.editing.draft import check_indexes
from engine.em.options import MAX_TOPICS
from engine.errors import InputError
from engine.user_input import Name, Options

Index = Annotated[int, Field(ge=0, lt=MAX_TOPICS)]
Label = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^\P{Cc}*$")
]
Example = Annotated[str, StringConstraints(min_length=1, max_length=20_000, pattern=r"^[^\x00]*$")]
SOURCES = "words", "description", "texts", "document_ids", "discovery_id"


class Merge(Options):
    """The first topic takes in the others, which are retired."""

    op: Literal["merge"]
    topics: list[Index] = Field(min_length=2, max_length=MAX_TOPICS, examples=[[1, 0]])


class Split(Options):
    """One part keeps the topic's index and name, and the others get new indexes."""

    op: Literal["split"]
    topic: Index
    into: int = Field(2, ge=2, le=20)


class Remove(Options):
    """The topic is retired for good. Its text goes to other topics, or to none."""

    op: Literal["remove"]
    topic: Index


class Add(Options):
    """A new topic, from one of: words, a description, texts, documents, or a discovery's theme."""

    op: Literal["add"]
    words: list[Name] | None = Field(None, min_length=1, max_length=1000, description="Words or phrases.")
    description: Example | None = None
    texts: list[Example] | None = Field(None, min_length=1, max_length=100, description="Examples.")
    document_ids: list[Example] | None = Field(
        None, min_length=1, max_length=1000, description="Examples from the model's corpus."
    )
    discovery_id: Name | None = None
    theme: int | None = Field(None, ge=0, description="The `index` of one of the discovery's themes.")
    label: Label | None = Field(None, description="Your name for the new topic.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(getattr(self, name) is not None for name in SOURCES) != 1:
            raise ValueError(f"give exactly one of {', '.join(SOURCES)}")
        if (self.discovery_id is None) != (self.theme is None):
            raise ValueError("`discovery_id` and `theme` go together")
        return self


Edit = Annotated[Merge | Split | Remove | Add, Field(discriminator="op")]


def check_edits(edits: Sequence[Edit], size: int, retired: Collection[int]) -> None:
    """Refuses edits that name a topic which the model, of `size` indexes, will not have by their turn."""
    gone = set(retired)
    for edit in edits:
        named = edit.topics if isinstance(edit, Merge) else [] if isinstance(edit, Add) else [edit.topic]
        for topic in named:
            if topic >= size:
                raise InputError(f"There is no topic {topic} to {edit.op}. The topics are 0 to {size - 1}.")
            if topic in gone:
                raise InputError(f"Topic {topic} is retired, so there is nothing to {edit.op}. Leave it out.")
        if len(set(named)) < len(named):
            raise InputError("A merge names a topic twice. Name each once.")
        gone.update(named if isinstance(edit, Remove) else named[1:])
        size += edit.into - 1 if isinstance(edit, Split) else isinstance(edit, Add)
        check_indexes(size)
        if len(gone) == size:
            raise InputError("The edits remove every topic. Keep one, or delete the model.")


def needs_corpus(edit: Edit) -> bool:
    return isinstance(edit, Split) or (isinstance(edit, Add) and edit.discovery_id is None)
