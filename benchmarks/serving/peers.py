"""tomotopy and gensim in the place of our tagger. Everything else that a request meets is the same code.

`python -m benchmarks.serving.peers NAME FILE PORT` serves the data of CONTOPIC_DATA_DIR with one of them.
"""

import sys
from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
import tomotopy
from numpy.typing import NDArray

from app.cache import served_models
from benchmarks.training.protocol import documents_of
from cli import processes
from engine.corpus.arrays import Corpus
from engine.em.tagger import Tags


class Peer(ABC):
    """An LDA over our word ids, which infers θ with its default settings and tags a token by φ_wt θ_td."""

    phi: NDArray[np.float32]

    @abstractmethod
    def infer(self, documents: list[NDArray[np.int32]]) -> NDArray[np.float32]:
        """θ of documents that are not empty."""

    def warm(self) -> None:  # noqa: B027
        """A peer compiles nothing."""

    def tag(self, corpus: Corpus, top: int, geometric: bool) -> Tags:
        documents = [words for words in documents_of(corpus) if len(words)]
        theta = np.zeros((len(corpus), self.phi.shape[1]), np.float32)
        if not documents:
            return Tags(np.empty((0, top), int), np.empty((0, top), np.float32), theta, theta)
        theta[corpus.lengths > 0] = inferred = self.infer(documents)
        topics, p = zip(*map(self._best, documents, inferred, [top] * len(documents)), strict=True)
        return Tags(np.concatenate(topics), np.concatenate(p), theta, theta)

    def _best(
        self, words: NDArray[np.int32], theta: NDArray[np.float32], top: int
    ) -> tuple[NDArray, NDArray]:
        """Rounds of argmax, which beat a partial sort."""
        joint, rows = self.phi[words] * theta, np.arange(len(words))
        totals = joint.sum(1, keepdims=True)
        topics, p = np.empty((len(words), top), int), np.empty((len(words), top), np.float32)
        for rank in range(top):
            topics[:, rank] = best = joint.argmax(1)
            p[:, rank], joint[rows, best] = joint[rows, best], 0
        return topics, p / totals


class Tomotopy(Peer):
    @staticmethod
    def train(corpus: Corpus, words: int, topics: int, file: Path, sweeps: int = 100) -> None:
        model = tomotopy.LDAModel(k=topics, seed=0)
        for document in documents_of(corpus):
            model.add_doc([*map(str, document)])
        model.train(sweeps)
        model.save(str(file))

    def __init__(self, words: int, file: Path) -> None:
        self.model, self.names = (
            tomotopy.LDAModel.load(str(file)),
            np.arange(words).astype(str).astype(object),
        )
        self.phi = np.full((words, self.model.k), 1e-9, np.float32)
        seen = [*map(int, self.model.used_vocabs)]
        self.phi[seen] = np.transpose(
            [self.model.get_topic_word_dist(topic) for topic in range(self.model.k)]
        )

    def infer(self, documents: list[NDArray[np.int32]]) -> NDArray[np.float32]:
        made = [self.model.make_doc(self.names[words].tolist()) for words in documents]
        return np.array(self.model.infer(made, workers=int(len(made) == 1))[0])


class Gensim(Peer):
    @staticmethod
    def train(corpus: Corpus, words: int, topics: int, file: Path) -> None:
        from gensim.models import LdaModel  # Slow to import, and no part of tomotopy's start.

        bags, names = [*map(_bag, documents_of(corpus))], {word: str(word) for word in range(words)}
        LdaModel(bags, topics, names, random_state=0, eval_every=None).save(str(file))

    def __init__(self, words: int, file: Path) -> None:
        from gensim.models import LdaModel

        self.model = LdaModel.load(str(file))
        self.phi = np.ascontiguousarray(self.model.get_topics().T)

    def infer(self, documents: list[NDArray[np.int32]]) -> NDArray[np.float32]:
        gamma, _ = self.model.inference([*map(_bag, documents)])
        return gamma / gamma.sum(1, keepdims=True)


def _bag(words: NDArray[np.int32]) -> list[tuple[int, int]]:
    return list(zip(*(column.tolist() for column in np.unique(words, return_counts=True)), strict=True))


PEERS = {"tomotopy": Tomotopy, "gensim": Gensim}

# Further API processes import this module under the second name.
if __name__ in ("__main__", "__mp_main__"):
    name, file, port = sys.argv[1:]
    served_models.Tagger = lambda model: PEERS[name](len(model.phi), Path(file))
if __name__ == "__main__":
    processes.serve("127.0.0.1", int(port))
