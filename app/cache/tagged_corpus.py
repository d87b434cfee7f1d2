"""A corpus with the θ and tags that a job stored for it."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from fastapi import Depends, Query
from numpy.typing import NDArray

from app.cache.bounded import cached_arrays
from app.cache.served_models import RequestedModel, ServedModel
from engine.corpus.arrays import Corpus
from engine.corpus.group import Arrays
from engine.errors import check_version
from engine.tagging.document_fit import judge_documents
from engine.tagging.stored_tags import P_SCALE, VERSION
from store.database import reading
from store.folders import Folder
from store.models import tagging_of
from store.problems import Problem
from store.products import find, ready
from store.tables.corpora import CorpusRow


class TaggedCorpus:
    """A corpus as one model tagged it. Documents go by their positions."""

    def __init__(self, model: ServedModel, corpus: CorpusRow, folder: int) -> None:
        self.model, self.corpus, self.folder = model, corpus, Folder(folder)
        self._index = index = self.read("index")
        check_version("The stored tagging", int(index["version"]), VERSION)
        self.firsts: NDArray[np.int64] = index["firsts"]
        self.lengths: NDArray[np.int32] = index["lengths"]

    @property
    def fit(self) -> NDArray[np.float32]:
        """How well each document fits the topics, from 0 to 1."""
        return self._judged()["fit"]

    @property
    def topics(self) -> NDArray[np.int32]:
        """Each document's largest topic, or NO_TOPIC."""
        return self._judged()["topics"]

    @property
    def runs(self) -> range:
        """The numbers of the runs of documents, which are read one at a time."""
        return range(len(self.firsts) - 1)

    def _judged(self) -> Arrays:
        """Version 1 stored no fit, which then follows from its words and θ."""

        def judge() -> Arrays:
            runs = []
            for run, (first, theta) in enumerate(zip(self.firsts, self.thetas(), strict=False)):
                offsets = np.append(0, self.lengths[first : first + len(theta)].cumsum())
                corpus = Corpus(self.read(f"tags/{run}")["words"], offsets)
                runs.append(judge_documents(self.model.warm.model, corpus, theta))
            return {name: np.concatenate([getattr(run, name) for run in runs]) for name in ("fit", "topics")}

        return self._index if "fit" in self._index else cached_arrays((self.folder.id, "fit"), judge)

    def read(self, name: str) -> Arrays:
        """One stored group of arrays."""
        return cached_arrays((self.folder.id, name), lambda: self.folder.read_arrays(name))

    def run_of(self, position: int) -> int:
        """The number of the run that holds a document."""
        return int(self.firsts.searchsorted(position, "right")) - 1

    def thetas(self) -> Iterator[NDArray[np.float32]]:
        """θ of the documents, run by run."""
        return (self.read(f"mean/{run}")["theta"] for run in self.runs)

    def shares(self, topic: int) -> NDArray[np.float32]:
        """Each document's share of one topic."""

        def load() -> Arrays:
            # A column that is not copied would keep all of its θ in memory.
            return {"shares": np.concatenate([theta[:, topic].copy() for theta in self.thetas()])}

        return cached_arrays((self.folder.id, "shares", topic), load)["shares"]

    def theta(self, positions: Sequence[int], method: str = "mean") -> NDArray[np.float32]:
        """θ of these documents."""
        return self._rows(positions, method, "theta", np.empty((0, self.model.warm.topics), np.float32))

    def vectors(self, positions: Sequence[int]) -> NDArray[np.float16] | None:
        """The encoder's unit vectors of these documents; None for a model of words alone."""
        if not (centres := self.model.warm.model.em.centres):
            return None
        return self._rows(positions, "vectors", "documents", centres.directions[:0].astype(np.float16))

    def _rows(self, positions: Sequence[int], group: str, name: str, empty: NDArray) -> NDArray:
        """These documents' rows of an array that each run has. `empty` has its width and type."""
        rows = np.empty((len(positions), empty.shape[1]), empty.dtype)
        runs = self.firsts.searchsorted(positions, "right") - 1
        for run in np.unique(runs):
            within_run = np.compress(runs == run, positions) - self.firsts[run]
            rows[runs == run] = self.read(f"{group}/{run}")[name][within_run]
        return rows

    def tags(
        self, position: int, count: int = 1
    ) -> tuple[NDArray[np.int32], NDArray[np.integer], NDArray[np.float32]]:
        """The known words of `count` documents of one run, with the best topics of each and their p(t|i)."""
        run = self.run_of(position)
        first = self.lengths[self.firsts[run] : position].sum()
        stored = self.read(f"tags/{run}")
        rows = slice(first, first + self.lengths[position : position + count].sum())
        return stored["words"][rows], stored["topics"][rows], stored["p"][rows] / np.float32(P_SCALE)


def find_tagged(model: ServedModel, corpus_id: str | None) -> TaggedCorpus:
    """The named corpus, or the training corpus, as the model tagged it."""
    corpus_id = corpus_id or model.row.corpus_id
    remedy = f"POST /v1/models/{model.row.id}/taggings tags any stored corpus"
    if corpus_id is None:
        raise Problem(
            404, f"An imported model has no corpus of its own. {remedy}; then pass its `corpus_id`."
        )
    with reading() as session:
        corpus = find(session, CorpusRow, corpus_id)
        tagging = tagging_of(session, model.row.id, corpus_id)
    if tagging is None:
        raise Problem(404, f"This model has not tagged {corpus_id}. {remedy}.")
    return TaggedCorpus(model, corpus, ready(tagging).folder)


CorpusId = Annotated[
    str | None, Query(description="A corpus that the model has tagged; by default, its training corpus.")
]


def _tagged(model: RequestedModel, corpus_id: CorpusId = None) -> TaggedCorpus:
    return find_tagged(model, corpus_id)


RequestedCorpus = Annotated[TaggedCorpus, Depends(_tagged)]
