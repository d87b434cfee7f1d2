"""Which documents a child gives other topics than its parent does."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from engine.corpus.arrays import Corpus
from engine.editing.lineage import Change, Descendant
from engine.editing.placement import known_to
from engine.em.tagger import QUICK_TOP, Tagger
from engine.means import Integers
from engine.model.topic_model import TopicModel
from engine.tagging.mentions import MentionedTopics, Mentions, find_subjects


class Moved(NamedTuple):
    """The topics that documents no longer mention, and those that they newly do, as rows of the two."""

    left: Integers
    joined: Integers

    @classmethod
    def between(cls, before: Mentions, after: Mentions) -> Self:
        old, new = (
            (pairs := MentionedTopics.of(each)).documents.astype(np.int64) << 32 | pairs.topics
            for each in (before, after)
        )
        left, joined = np.setdiff1d(old, new), np.setdiff1d(new, old)
        return cls(*(np.column_stack(np.divmod(each, 1 << 32)) for each in (left, joined)))

    def documents(self, topics: Sequence[int] | None = None) -> Integers:
        """Those that left or joined any topic, or one of these."""
        pairs = np.concatenate(self)
        return np.unique(pairs[:, 0] if topics is None else pairs[np.isin(pairs[:, 1], topics), 0])

    def told(self, changes: Sequence[Change], scale: float = 1.0) -> list[Change]:
        """The changes, each with its documents. The corpus is `scale` times what was compared."""

        def counted(change: Change) -> Change:
            count = round(scale * len(self.documents(change.topics)))
            moved = (
                f"{'About ' * (scale > 1)}{count:,} document{'s' * (count != 1)} moved."
                if count
                else "No document moved."
            )
            return change._replace(text=f"{change.text} {moved}", documents=count)

        return list(map(counted, changes))


def mentions_in(model: TopicModel, corpus: Corpus) -> Mentions:
    """The model must have the corpus's vocabulary; words that it has no count for are unknown to it."""
    known = known_to(model, corpus)
    return find_subjects(model, known, Tagger(model.em).tag(known, QUICK_TOP, geometric=False)).mentions


def told_moves(
    made: Descendant, parent: TopicModel, sample: Corpus, documents: int, ordered: bool
) -> Descendant:
    """The child, with the documents that each change moves. The sample is of a corpus of so many."""
    before, after = (mentions_in(each.for_corpus(ordered), sample) for each in (parent, made.annotated.model))
    return made._replace(changes=Moved.between(before, after).told(made.changes, documents / len(sample)))
