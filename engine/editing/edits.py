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
ExampleText = Annotated[str, StringConstraints(min_length=1, max_length=20_000, pattern=r"^[^\x00]*$")]
Words = Annotated[list[Name], Field(min_length=1, max_length=1000)]
MAX_DOCUMENTS = 10_000
SOURCES = "words", "description", "texts", "document_ids", "discovery_id"


class Merge(Options):
    """The first topic takes in the others, which are retired."""

    op: Literal["merge"]
    topics: list[Index] = Field(min_length=2, max_length=MAX_TOPICS, examples=[[1, 0]])
    label: Label | None = Field(None, description="Your name for the whole.")


class Split(Options):
    """One part keeps the topic's index and name, and the others get new indexes."""

    op: Literal["split"]
    topic: Index
    into: int = Field(2, ge=2, le=20)
    parts: list[Words] | None = Field(
        None,
        description="The words of each part. By default, the two groups of a `mixed` finding on the topic.",
    )

    @model_validator(mode="after")
    def _has_words_for_each_part(self) -> Self:
        if self.parts is not None and len(self.parts) != self.into:
            raise ValueError(f"`parts` needs a list of words for each of the {self.into} parts of `into`")
        return self


class Remove(Options):
    """The topic is retired for good. Its text goes to other topics, or to none."""

    op: Literal["remove"]
    topic: Index


class Add(Options):
    """A new topic, from one of: words, a description, texts, documents, or a discovery's theme."""

    op: Literal["add"]
    words: list[Name] | None = Field(None, min_length=1, max_length=1000, description="Words or phrases.")
    description: ExampleText | None = None
    texts: list[ExampleText] | None = Field(None, min_length=1, max_length=100, description="Examples.")
    document_ids: list[ExampleText] | None = Field(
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


class MentionPlace(Options):
    """A stretch of a stored document, as its `mentions` give it."""

    document_id: ExampleText
    start: int = Field(ge=0, lt=2**31)
    end: int = Field(gt=0, lt=2**31)


class Assign(Options):
    """Documents of the model's corpus, or mentions in them, move to a topic for good. Like texts follow."""

    op: Literal["assign"]
    topic: Index
    document_ids: list[ExampleText] | None = Field(None, min_length=1, max_length=MAX_DOCUMENTS)
    mentions: list[MentionPlace] | None = Field(
        None, min_length=1, max_length=MAX_DOCUMENTS, description="For a model that reads by clause."
    )

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.document_ids or self.mentions):
            raise ValueError("give `document_ids` or `mentions`")
        return self


class GivenCategory(Options):
    """A topic that you know beforehand. Its name alone will do, and each example helps."""

    label: Label
    description: ExampleText | None = None
    texts: list[ExampleText] = Field([], max_length=MAX_DOCUMENTS, description="Examples.")
    document_ids: list[ExampleText] = Field(
        [], max_length=MAX_DOCUMENTS, description="Examples from the corpus."
    )


Edit = Annotated[Merge | Split | Remove | Add | Assign, Field(discriminator="op")]


def check_edits(edits: Sequence[Edit], size: int, retired: Collection[int]) -> None:
    """Refuses edits that name a topic which the model, of `size` indexes, will not have by their turn."""
    gone = set(retired)
    for edit in edits:
        named = edit.topics if isinstance(edit, Merge) else [] if isinstance(edit, Add) else [edit.topic]
        verb = "assign to" if isinstance(edit, Assign) else edit.op
        for topic in named:
            if topic >= size:
                raise InputError(f"There is no topic {topic} to {verb}. The topics are 0 to {size - 1}.")
            if topic in gone:
                raise InputError(f"Topic {topic} is retired, so there is nothing to {verb}. Leave it out.")
        if len(set(named)) < len(named):
            raise InputError("A merge names a topic twice. Name each once.")
        gone.update(named if isinstance(edit, Remove) else named[1:])
        size += edit.into - 1 if isinstance(edit, Split) else isinstance(edit, Add)
        check_indexes(size)
        if len(gone) == size:
            raise InputError("The edits remove every topic. Keep one, or delete the model.")


def needs_corpus(edit: Edit) -> bool:
    return isinstance(edit, Split | Assign) or (isinstance(edit, Add) and edit.discovery_id is None)


def named_documents(edits: Sequence[Edit]) -> set[str]:
    """The ids of the documents that the edits give as examples."""
    ids = {id for each in edits if isinstance(each, Add | Assign) for id in each.document_ids or ()}
    return ids | {
        one.document_id for each in edits if isinstance(each, Assign) for one in each.mentions or ()
    }


def adopted_themes(edits: Sequence[Edit]) -> list[tuple[str, int]]:
    """The discovery and the index of each theme that the edits adopt."""
    return [
        (each.discovery_id, each.theme or 0) for each in edits if isinstance(each, Add) and each.discovery_id
    ]
