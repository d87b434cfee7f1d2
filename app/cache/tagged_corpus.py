"""A corpus with the θ and tags that a job stored for it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

import numpy as np
from fastapi import Depends, Query
from numpy.typing import NDArray

from app.cache.bounded import cached_arrays
from app.cache.served_models import RequestedModel, ServedModel
from app.http.repeating import Behind
from engine.analysis.descriptions import typical_lines
from engine.analysis.search import count_holders
from engine.corpus.group import Arrays
from engine.tagging.joined_tags import JoinedRuns
from engine.tagging.mentions import MentionedTopics, Mentions
from engine.tagging.stored_tags import StoredRuns
from store.corpus_jobs import order_catching_up
from store.database import reading, writing
from store.documents import texts
from store.folders import Folder, MissingFile
from store.models import tagging_of
from store.problems import Problem
from store.products import find, ready
from store.tables.corpora import CorpusRow
from store.tables.models import TaggingRow


class _CachedPiece(StoredRuns):
    """One folder of tags, whose arrays stay in the API's cache however the corpus changes."""

    def __init__(self, folder: int) -> None:
        self._folder = folder
        super().__init__(Folder(folder).read_arrays)

    def kept(self, key: tuple, load: Callable[[], Arrays]) -> Arrays:
        return cached_arrays((self._folder, *key), load)


class TaggedCorpus(JoinedRuns):
    """One state of a corpus, as one model tagged it. What is read of it stays in the API's cache."""

    def __init__(self, model: ServedModel, corpus: CorpusRow, tagging: TaggingRow) -> None:
        self.model, self.corpus = model, corpus
        folders = tuple(piece.folder for piece in tagging.pieces)
        self._key = folders, corpus.key
        super().__init__([*map(_CachedPiece, folders)], corpus.numbering.holds, model.warm.model)
        if len(self.lengths) != corpus.documents:  # The tagging is of a later state, with fewer of them.
            raise MissingFile

    def kept(self, key: tuple, load: Callable[[], Arrays]) -> Arrays:
        return cached_arrays((self._key, *key), load)

    @property
    def fit(self) -> NDArray[np.float32]:
        """How well each document fits the topics, from 0 to 1."""
        fit, _ = self.fits(self.model.warm.model)
        return fit

    @property
    def topics(self) -> NDArray[np.int32]:
        """Each document's largest topic, or NO_TOPIC."""
        _, topics = self.fits(self.model.warm.model)
        return topics

    @property
    def all_mentions(self) -> Mentions:
        """Those of all documents, by position and then by place."""
        return self.mentions(self.model.warm.model)

    @property
    def mentioned(self) -> MentionedTopics:
        """The topics that each document mentions."""

        def load() -> Arrays:
            return MentionedTopics.of_runs(self.mentions_by_run(self.model.warm.model))._asdict()

        return MentionedTopics(**self.kept(("mentioned",), load))

    def encoder_vectors(self, positions: Sequence[int]) -> NDArray[np.float16] | None:
        """The `vectors` of these documents; None for a model of words alone."""
        return self.vectors(positions) if self.model.warm.model.em.centres else None

    def document_frequencies(self) -> NDArray[np.int64]:
        """How many of the documents hold each word."""

        def load() -> Arrays:
            return {"holders": count_holders(self.known_words(), len(self.model.warm.vocabulary))}

        return self.kept(("holders",), load)["holders"]

    def descriptions(self) -> list[str | None]:
        """Each topic's most typical line; None if no document mentions it."""

        def load() -> Arrays:
            model = self.model.warm.model
            found = typical_lines(model, self.mentions_by_run(model), partial(texts, self.corpus), 1)
            return {"lines": np.array([lines[0].text if lines else "" for lines in found])}

        return [line or None for line in self.kept(("descriptions",), load)["lines"].tolist()]


def find_tagged(model: ServedModel, corpus_id: str | None) -> TaggedCorpus:
    """The named corpus, or the training corpus, as the model tagged it. If it is behind, it catches up."""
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
    if ready(tagging).next_number < corpus.next_number:
        with writing() as session:
            job_id = order_catching_up(session, tagging)
        raise Behind(
            model.row.id, len(corpus.numbering) - int(corpus.numbering.positions(tagging.next_number)), job_id
        )
    return TaggedCorpus(model, corpus, tagging)


CorpusId = Annotated[
    str | None, Query(description="A corpus that the model has tagged; by default, its training corpus.")
]


def _tagged(model: RequestedModel, corpus_id: CorpusId = None) -> TaggedCorpus:
    return find_tagged(model, corpus_id)


RequestedCorpus = Annotated[TaggedCorpus, Depends(_tagged)]
