"""Taking an encoded corpus from the stored tags of an earlier model, instead of reading its text again."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version

from engine.corpus import Corpus
from engine.em.options import Context
from engine.encoder.encoder import EncoderId
from engine.group import Arrays, Group
from engine.parts import TextParts
from engine.tagging.stored import StoredRuns
from engine.text import TextSizes, Vocabulary
from engine.training.options import TrainingOptions


def text_settings(options: TrainingOptions) -> str | None:
    """A digest that two requests share if they read a corpus alike. A continued model reads as its base."""
    if options.continue_from:
        return None
    settings = (
        version("contopic"),
        (options.context or Context()).borders,
        options.vocabulary.model_dump_json(),
    )
    return hashlib.sha256(repr(settings).encode()).hexdigest()


@dataclass(frozen=True)
class StoredEncoding:
    """What encoding gave for an earlier model with the same `text_settings`. `read` gives its stored tags."""

    vocabulary: Vocabulary
    warnings: list[str]
    sizes: TextSizes
    encoder: EncoderId | None
    read: Callable[[str], Arrays]

    def parts(self, texts: TextParts, group: Group, with_vectors: bool) -> Iterator[tuple[int, Corpus]]:
        """This member's parts, with their numbers."""
        runs = StoredRuns(self.read)
        for number in group.share(len(texts)):
            yield number, runs.documents(texts.positions(number), with_vectors)
