"""What users have said that a model's topics are. It is stored with the model, and passes to its children."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import TypeAdapter

from engine.em.pins import Fingerprint, Pins
from engine.text import Text

ExampleKind = Literal["name", "description", "words", "text"]


@dataclass(frozen=True, slots=True)
class TopicExample:
    """A name, a description, a list of words, or a text that belongs to `topic`.

    A text may be a stored document, or the mention at `span` of one; it is None once it has been left out
    of a model's file. The model gives `topic` to every text that has one of the `fingerprints`. `guess` is
    the topic that the text got while its answer was hidden.
    """

    topic: int
    kind: ExampleKind
    text: Text | None
    corpus_id: str | None = None
    document_id: str | None = None
    span: tuple[int, int] | None = None
    fingerprints: tuple[Fingerprint, ...] = ()
    guess: int | None = None


@dataclass(frozen=True)
class Examples:
    """`made` has the topics that a user has made, shaped or named. No retraining retires those by itself.

    The fingerprints were taken when the vocabulary had so many `words`.
    """

    items: tuple[TopicExample, ...] = ()
    made: frozenset[int] = frozenset()
    words: int = 0

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Examples":
        """A model of 0.2.0 has none."""
        return STORED.validate_json(arrays["examples"].tobytes()) if "examples" in arrays else cls()

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"examples": np.frombuffer(STORED.dump_json(self, exclude_defaults=True), np.uint8)}

    @property
    def texts(self) -> int:
        """How many of the examples are texts that can be read."""
        return sum(each.kind == "text" and each.text is not None for each in self.items)

    @property
    def categories(self) -> set[int]:
        """The topics that began as a user's categories. Only those have a name or a guessed text in here."""
        return {each.topic for each in self.items if each.kind == "name" or each.guess is not None}

    @property
    def figures(self) -> dict[str, Any]:
        """For a model's row: that number, and the corpora whose documents are among them."""
        corpora = sorted({each.corpus_id for each in self.items if each.corpus_id})
        return {"example_texts": self.texts, "example_corpus_ids": corpora}

    def pins(self) -> Pins | None:
        """The topic of each fingerprint."""
        return Pins.of(self.words, ((one, each.topic) for each in self.items for one in each.fingerprints))

    def moved(self, topics: Mapping[int, int | None]) -> Self:
        """With other indexes for these topics. The examples of one that has None are dropped."""
        items = [
            replace(
                each, topic=topic, guess=None if each.guess is None else topics.get(each.guess, each.guess)
            )
            for each in self.items
            if (topic := topics.get(each.topic, each.topic)) is not None
        ]
        made = {topic for each in self.made if (topic := topics.get(each, each)) is not None}
        return replace(self, items=tuple(items), made=frozenset(made))

    def without_fingerprints(self) -> Self:
        """For a model that reads text in another way."""
        return replace(self, items=tuple(replace(each, fingerprints=()) for each in self.items))

    def without_texts(self) -> Self:
        """The texts keep their topics, but can no longer be read or traced to their documents."""
        items = [
            replace(each, text=None, corpus_id=None, document_id=None) if each.kind == "text" else each
            for each in self.items
        ]
        return replace(self, items=tuple(items))


STORED = TypeAdapter(Examples)


def without_documents(
    arrays: Mapping[str, np.ndarray], is_gone: Callable[[str, str], bool]
) -> Mapping[str, np.ndarray]:
    """A model's arrays without the examples that are erased documents; the same object if there are none.

    `is_gone` is given a corpus's id and a document's.
    """
    examples = Examples.from_arrays(arrays)
    kept = tuple(
        each
        for each in examples.items
        if not (each.corpus_id and each.document_id and is_gone(each.corpus_id, each.document_id))
    )
    return arrays if kept == examples.items else {**arrays, **replace(examples, items=kept).to_arrays()}
