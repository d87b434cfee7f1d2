"""What a training run gets from the process that it runs in, such as an earlier model's encoded corpus."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import NamedTuple

from engine.corpus.arrays import Corpus
from engine.corpus.group import ALONE, Arrays, Group
from engine.corpus.parts import TextParts
from engine.em.options import Context
from engine.encoder.encoder import Encoder, EncoderId
from engine.encoder.predictor import Predictor
from engine.tagging import stored_tags
from engine.tagging.stored_tags import StoredRuns
from engine.text import TextSizes, Vocabulary
from engine.training.encoder_choice import FindEncoder, no_encoders
from engine.training.options import TrainingOptions


def text_settings(options: TrainingOptions) -> str | None:
    """A digest that two requests share if they read a corpus alike. A continued model reads as its base."""
    if options.continue_from:
        return None
    settings = (
        version("contopic"),
        stored_tags.VERSION,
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
    clause_settings: str
    read: Callable[[str], Arrays]
    predictor: Predictor | None = None

    def parts(self, texts: TextParts, group: Group, with_vectors: bool) -> Iterator[tuple[int, Corpus]]:
        """This member's parts, with their numbers."""
        runs = StoredRuns(self.read)
        for number in group.share(len(texts)):
            yield number, runs.documents(texts.positions(number), with_vectors)

    def bare_parts(self, texts: TextParts, group: Group) -> Iterator[tuple[int, Corpus]]:
        """The same, without what was read from their clauses."""
        for number, part in self.parts(texts, group, with_vectors=False):
            yield number, part.with_clauses_of(Corpus.of([]))


class TrainingSize(NamedTuple):
    """What a run's need of memory depends on. `batch_tokens` are those of one batch of online EM."""

    words: int
    topics: int
    documents: int
    batch_tokens: int = 0


@dataclass(frozen=True)
class Host:
    """`check_size` runs before any W × T array is made. `report` gets a stage and this member's documents."""

    group: Group = ALONE
    check_size: Callable[[TrainingSize], None] = lambda size: None
    find_encoder: FindEncoder = no_encoders
    report: Callable[[str, int], None] = lambda stage, documents: None
    stored: StoredEncoding | None = None
    identify_encoder: Callable[[EncoderId], Encoder] = lambda id: no_encoders(id.name)


NO_HOST = Host()
