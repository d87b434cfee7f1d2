"""Models that are loaded and compiled, so that a request only has to run them."""

import gc
import sys
from collections.abc import AsyncIterator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import cache, cached_property

import numpy as np
from fastapi import FastAPI
from sqlalchemy import exists, select
from threadpoolctl import threadpool_limits

from app.loaded.memory import BoundedCache
from engine.corpus import Corpus
from engine.em.infer import Tagger
from engine.encoder.shelf import EncoderShelf
from engine.model.distances import coordinates, hellinger
from engine.model.hierarchy import Branch, branches
from engine.model.phrase_scores import PhraseScores, ScoredPhrase
from engine.model.ranking import Ranking
from engine.model.topic_model import TopicModel
from engine.text import Text, Tokens
from engine.training.made_up import made_up_model
from store import encoders
from store.database import UNAVAILABLE, reading
from store.folders import Folder
from store.models import ARRAYS
from store.problems import Problem
from store.settings import settings
from store.tables.models import ModelRow
from store.tables.taggings import AliasRow

BYTES_PER_WORD = 300
PHRASES = 5
PRELOADED_MODELS = 3
# A short request gives up the interpreter dozens of times, and waits this long for a long one to yield.
SWITCH_SECONDS = 0.0002

background = ThreadPoolExecutor(1, "warming")
shelf = EncoderShelf(encoders, lambda: settings().encoders)


class WarmModel:
    """A stored model, with all that is derived from it once."""

    def __init__(self, model: TopicModel) -> None:
        self.model, self.vocabulary = model, model.vocabulary
        self.has_encoder = model.encoder is not None
        self.topics = len(model.em.topic_counts)
        self.ranking = Ranking(model.em.phi, model.em.topic_counts, model.keywords)
        self.labels = model.automatic_labels()
        # Word id -1, an unknown word, picks the None.
        self.words = np.array([*model.vocabulary.words, None], object)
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
        self.model.tokenize([" ".join(f"{label}s" for label in self.labels)])
        self.tagger.warm()
        if self.model.encoder:
            self.model.encoder.bert.warm()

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
        tree = branches(self.model.em)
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
        model = TopicModel.from_arrays(Folder(folder).read_arrays(ARRAYS), shelf.identified)
        return WarmModel(model.for_corpus(ordered))

    return _models().get((folder, ordered), load)


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    """Warm the likeliest models while the service already answers."""
    sys.setswitchinterval(SWITCH_SECONDS)
    # BLAS's idle threads spin, and take the cores from an encoder's next request.
    threadpool_limits(1, "blas")
    # Otherwise each full collection walks all that the imports made, for a tenth of a second.
    gc.freeze()
    background.submit(_preload)
    yield
    background.shutdown(cancel_futures=True)


def _preload() -> None:
    """Models with an alias come first, then the newest."""
    aliased = exists().where(AliasRow.model_id == ModelRow.id)
    published = select(ModelRow.folder).where(ModelRow.folder.is_not(None))
    with suppress(Problem, *UNAVAILABLE):
        with reading() as session:
            folders = session.scalars(
                published.order_by(aliased.desc(), ModelRow.id.desc()).limit(PRELOADED_MODELS)
            ).all()
        for folder in folders:
            warm_model(folder).compile()
        if not folders:
            WarmModel(made_up_model()).compile()
