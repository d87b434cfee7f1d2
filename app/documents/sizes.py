"""The one measure of a topic's size, which lists, the command and the report all show."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.cache.served_models import ServedModel
from app.cache.tagged_corpus import find_tagged
from app.documents.filters import SelectedDocuments

Measure = Literal["documents", "words"]


class TopicSizes(NamedTuple):
    """For each topic: the documents that mention it, and its `sizes`, which are shares `of` all there are."""

    of: Measure
    sizes: NDArray[np.floating]
    documents: NDArray[np.int64] | None


def topic_sizes(selection: SelectedDocuments, groups: Sequence[Sequence[int]] | None = None) -> TopicSizes:
    """The share of these documents that mention each topic, or any topic of each group.

    In a corpus with fewer documents than topics, such as one book, it is the share of their words instead.
    """
    stored, mentioned = selection.stored, selection.mentioned
    topics = stored.model.warm.topics
    documents = mentioned.counts(topics)
    if groups is not None:
        holders = (np.unique(mentioned.documents[np.isin(mentioned.topics, group)]) for group in groups)
        documents = np.array([*map(len, holders)], np.int64)
    if len(stored.lengths) >= len(stored.model.warm.model.live):
        return TopicSizes("documents", documents / (np.count_nonzero(selection.allowed) or 1), documents)
    words = sum((stored.lengths[at] @ theta for at, theta in selection.blocks()), np.zeros(topics))
    return TopicSizes("words", _summed(words / (words.sum() or 1), groups), documents)


def own_sizes(model: ServedModel, groups: Sequence[Sequence[int]] | None = None) -> TopicSizes:
    """The sizes in a model's own corpus. An imported model has only its shares of the training's words."""
    if model.row.corpus_id is None:
        return TopicSizes("words", _summed(model.warm.ranking.shares, groups), None)
    return topic_sizes(SelectedDocuments.everything(find_tagged(model, None)), groups)


def _summed(shares: NDArray[np.floating], groups: Sequence[Sequence[int]] | None) -> NDArray[np.floating]:
    return shares if groups is None else np.array([shares[list(group)].sum() for group in groups])
