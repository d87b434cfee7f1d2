"""Models that are loaded and compiled, so that a request only has to run them."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, cached_property

import numpy as np

from app.serving.memory import Memory
from engine.em.corpus import Corpus
from engine.em.infer import Tagger
from engine.model import TopicModel
from engine.quality.distances import hellinger
from engine.serving.ranking import Ranking
from engine.serving.topic_map import coordinates
from engine.text import Text, Tokens
from store.folders import Folder
from store.models import ARRAYS
from store.settings import settings

BYTES_PER_WORD = 300

background = ThreadPoolExecutor(1, "warming")


class WarmModel:
    """A stored model, with all that is derived from it once."""

    def __init__(self, model: TopicModel) -> None:
        self.model, self.vocabulary = model, model.vocabulary
        self.topics = len(model.em.topic_counts)
        self.ranking = Ranking(model.em.phi, model.em.topic_counts, model.keywords)
        self.labels = [self.ranking.label(topic, model.vocabulary.words) for topic in range(self.topics)]
        # Word id -1, an unknown word, picks the None.
        self.words = np.array([*model.vocabulary.words, None], object)
        self._compiling: Future[None] | None = None

    @property
    def size(self) -> int:
        """Bytes of memory, with the device's copy of Φ."""
        return 2 * self.model.em.phi.nbytes + BYTES_PER_WORD * len(self.words)

    @cached_property
    def tagger(self) -> Tagger:
        """The model on the device."""
        return Tagger(self.model.em)

    def compile(self) -> Future[None]:
        """Once, in the background: loads the lemmas, and compiles the programs for texts of every length."""
        self._compiling = self._compiling or background.submit(self._warm)
        return self._compiling

    def _warm(self) -> None:
        self.tokenize([" ".join(f"{label}s" for label in self.labels)])
        self.tagger.warm()

    def tokenize(self, texts: Iterable[Text]) -> Tokens:
        """Every token of the texts, read as the training text was."""
        return self.vocabulary.tokenize(texts, self.model.em.context.borders)

    def encode(self, texts: Iterable[Text]) -> Corpus:
        """The known tokens of the texts."""
        return self.vocabulary.encode(texts, self.model.em.context.borders)

    @cached_property
    def points(self) -> list[list[float]]:
        """Each topic's place on the map."""
        return coordinates(hellinger(self.model.em.phi, self.model.em.phi)).tolist()


@cache
def _models() -> Memory:
    return Memory(int(settings().model_cache_bytes), lambda model: model.size)


def warm_model(folder: int) -> WarmModel:
    """The model that is stored in this folder."""
    return _models().get(
        folder, lambda: WarmModel(TopicModel.from_arrays(Folder(folder).read_arrays(ARRAYS)))
    )
