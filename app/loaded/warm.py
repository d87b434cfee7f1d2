"""Models that are loaded and compiled, so that a request only has to run them."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, cached_property

import numpy as np

from app.loaded.memory import BoundedCache
from engine.corpus.arrays import Corpus
from engine.em.tagger import Tagger
from engine.encoder.registry import EncoderRegistry
from engine.model.distances import coordinates, hellinger
from engine.model.hierarchy import Branch, branches
from engine.model.keywords import Ranking
from engine.model.phrase_scores import PhraseScores, ScoredPhrase
from engine.model.topic_model import TopicModel
from engine.text import Text, Tokens
from store import encoders
from store.files import ARRAYS
from store.folders import Folder
from store.settings import settings

BYTES_PER_WORD = 300
PHRASES = 5

background = ThreadPoolExecutor(1, "warming")
shelf = EncoderRegistry(encoders, lambda: settings().encoders)


class WarmModel:
    """A stored model, with all that is derived from it once."""

    def __init__(self, model: TopicModel) -> None:
        self.model, self.vocabulary = model, model.vocabulary
        self.has_encoder = model.encoder is not None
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
