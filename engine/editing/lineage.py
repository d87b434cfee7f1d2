"""What a child has from its parent besides topics: names, marks, and an account of the changes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from engine.model.topic_model import TopicModel

Mark = Literal["good", "bad"]
ChangeKind = Literal["merged", "split", "removed", "added", "assigned", "retired", "returned", "kept"]


class Change(NamedTuple):
    kind: ChangeKind
    topics: list[int]
    text: str
    documents: int | None = None  # those that left or joined one of the topics


@dataclass
class AnnotatedModel:
    """A model with the names and marks that users gave its topics."""

    model: TopicModel
    names: dict[int, str] = field(default_factory=dict)
    marks: dict[int, Mark] = field(default_factory=dict)

    def marked(self, mark: Mark) -> set[int]:
        return {topic for topic, given in self.marks.items() if given == mark}

    @property
    def unwanted(self) -> set[int]:
        """The topics that were removed, or are marked as bad."""
        return {*self.model.retirement.removed, *self.marked("bad")}

    @property
    def made(self) -> set[int]:
        """The live topics that a user has made, shaped, named or marked as good."""
        made = {*self.model.examples.made, *self.names, *self.marked("good")}
        return made - self.unwanted - set(self.model.retired)

    def spell(self, topics: Iterable[int]) -> str:
        """Topics for a sentence: `1 (Loans) and 4 (cat, dog)`."""
        labels = self.model.automatic_labels()
        *first, last = (f"{topic} ({self.names.get(topic, labels[topic])})" for topic in topics)
        return f"{', '.join(first)} and {last}" if first else last


class Descendant(NamedTuple):
    """A new model, how it differs from its parent, and what its user should look at."""

    annotated: AnnotatedModel
    changes: list[Change]
    warnings: list[str]
