"""The model that a request names: loaded and compiled once, and with its labels as they now stand."""

import asyncio
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any

import numpy as np
from fastapi import Depends, Path
from fastapi.concurrency import run_in_threadpool

from app.cache.bounded import BoundedCache
from app.http import api_processes
from engine.corpus.arrays import Corpus
from engine.em.allocator import release_freed_memory
from engine.em.tagger import Tagger
from engine.encoder.registry import EncoderRegistry
from engine.model.distances import coordinates, hellinger
from engine.model.hierarchy import Branch, branches
from engine.model.keywords import Ranking
from engine.model.phrase_scores import PhraseScores, ScoredPhrase
from engine.model.topic_model import TopicModel
from engine.text import Text, Tokens
from store import encoders
from store.database import reading
from store.files import ARRAYS
from store.folders import Folder
from store.models import find_model, given_labels, given_marks
from store.problems import Problem
from store.products import ready
from store.settings import settings
from store.tables.models import ModelRow, WrittenNameRow
from store.written_names import written_names

BYTES_PER_WORD = 300
PHRASES = 5

background = ThreadPoolExecutor(1, "warming")
encoder_registry = EncoderRegistry(encoders, lambda: settings().encoders)

# How long tagging trusts what a name stood for. Asking the database costs more than tagging a sentence.
TRUST_SECONDS = 0.5
ModelName = Annotated[str, Path(description="A model's id, or an alias.", examples=["support-tickets"])]


class WarmModel:
    """A stored model, with all that is derived from it once."""

    def __init__(self, model: TopicModel) -> None:
        self.model, self.vocabulary = model, model.vocabulary
        self.reader = model.clause_reader
        self.has_encoder = bool(self.reader.encoders)
        self.topics = len(model.em.topic_counts)
        self.ranking = Ranking(model.em.phi, model.em.topic_counts, model.keywords)
        self.labels = model.automatic_labels()
        self.words = np.array(model.vocabulary.words, object)
        self._compiling: Future[None] | None = None

    @property
    def size(self) -> int:
        """Bytes of memory, with the device's copy of Φ."""
        return 2 * self.model.em.phi.nbytes + BYTES_PER_WORD * (
            len(self.words) + 2 * len(self.vocabulary.phrases)
        )

    @cached_property
    def tagger(self) -> Tagger:
        """The model on the device."""
        return Tagger(self.model.em)

    def compile(self) -> Future[None]:
        """Once, in the background: loads the lemmas, and compiles the programs for texts of every length."""
        self._compiling = self._compiling or background.submit(self._warm)
        return self._compiling

    def _warm(self) -> None:
        if not settings().warm_up:
            return
        self.model.tokenize([" ".join(f"{label}s" for label in self.labels)])
        self.tagger.warm()
        if self.model.encoder:
            self.model.encoder.bert.warm()
        if self.model.sentiment:
            self.model.sentiment.warm()
        release_freed_memory()

    def tokenize(self, texts: Iterable[Text]) -> Tokens:
        """Every token of the texts, with no vectors: enough to show stored tags."""
        return self.vocabulary.tokenize(texts, self.model.em.context.borders)

    def encode(self, texts: Iterable[Text]) -> Corpus:
        """The known tokens of the texts, with any vectors."""
        return self.model.encode(list(texts))

    @cached_property
    def phrases(self) -> list[list[ScoredPhrase]]:
        """Each topic's best phrases."""
        phi, counts = self.model.em.phi, self.model.em.topic_counts
        scores = PhraseScores(self.vocabulary, phi @ counts)
        return [scores.best_phrases(phi[:, topic] * counts[topic], PHRASES) for topic in range(self.topics)]

    @cached_property
    def points(self) -> dict[int, list[float]]:
        """Each topic's place on the map; a retired one has none."""
        phi = self.model.em.phi[:, self.model.live]
        return dict(zip(self.model.live, coordinates(hellinger(phi, phi)).tolist(), strict=True))

    @cached_property
    def tree(self) -> tuple[list[Branch], list[str]]:
        """The branches of the topics' tree, and the label of each."""
        tree = branches(self.model.em, self.model.general)
        joins = [branch.topics for branch in tree if branch.children]
        return tree, [
            self.labels[branch.id] for branch in tree if not branch.children
        ] + self.model.labels_of(joins)


@cache
def _models() -> BoundedCache:
    return BoundedCache(int(settings().model_cache_bytes), lambda model: model.size)


def warm_model(folder: int, ordered: bool = True) -> WarmModel:
    """The model that is stored in this folder, for text with or without word order."""

    def load() -> WarmModel:
        model = TopicModel.from_arrays(Folder(folder).read_arrays(ARRAYS), encoder_registry.identified)
        return WarmModel(model.for_corpus(ordered))

    return _models().get((folder, ordered), load)


@dataclass(frozen=True)
class ServedModel:
    """A published model, with its labels as they now stand."""

    row: ModelRow
    warm: WarmModel
    labels: list[str]
    named: set[int]  # the topics whose labels are users'
    marks: dict[int, str]
    written: dict[int, WrittenNameRow]  # by topic or theme

    @property
    def fields(self) -> dict[str, Any]:
        """What an answer says of its model."""
        return {"model_id": self.row.id, "labels": self.labels}

    def summary(self, node: int) -> str | None:
        """What a language model wrote of a topic or a theme."""
        return (self.written[node].summary or None) if node in self.written else None

    def topic(self, index: int) -> int:
        """The index, if the model has such a topic."""
        if not 0 <= index < self.warm.topics:
            raise Problem(404, f"There is no topic {index}. This model's are 0 to {self.warm.topics - 1}.")
        return index


# When each name was last looked up. Requests that come meanwhile share the look-up.
_recent: dict[str, tuple[float, asyncio.Task[ServedModel]]] = {}


def current_model(model_id: ModelName) -> ServedModel:
    """The model as the database has it now."""
    try:
        return _read(model_id)
    except Problem:  # Perhaps an alias moved, and its old model was deleted, between two queries.
        return _read(model_id)


async def recent_model(model_id: str) -> ServedModel:
    """The model from a cache that lasts TRUST_SECONDS, or until a process of this `serve` changes a model."""
    now = time.monotonic()
    trusted_after = max(now - TRUST_SECONDS, api_processes.latest("changed_at"))
    for name in [name for name, (at, _) in _recent.items() if at <= trusted_after]:
        del _recent[name]
    if model_id not in _recent:
        _recent[model_id] = now, asyncio.create_task(run_in_threadpool(current_model, model_id))
    _, lookup = _recent[model_id]
    try:
        return await asyncio.shield(lookup)
    except Exception:  # The next request asks again: a model that was still training may be ready.
        _recent.pop(model_id, None)
        raise


def forget_recent_models() -> None:
    """To be called once a model is deleted, an alias moved or a label changed."""
    api_processes.own()["changed_at"] = time.monotonic()


def _read(name: str) -> ServedModel:
    with reading() as session:
        row = ready(find_model(session, name))
        given, marks = given_labels(session, row.id), given_marks(session, row.id)
        written = written_names(session, row.id)
    warm, names = warm_model(row.folder), {node: each.name for node, each in written.items()} | given
    labels = [names.get(topic, label) for topic, label in enumerate(warm.labels)]
    return ServedModel(row, warm, labels, set(given), marks, written)


RequestedModel = Annotated[ServedModel, Depends(current_model)]
