"""A model's topics while they are being changed. Edits and retraining make their changes through it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.clustering.centres import Centres
from engine.clustering.clusters import k_means
from engine.editing.pieces import CLUSTERED_TEXTS, Texts
from engine.editing.placement import read
from engine.em.em_model import EmModel
from engine.em.options import MAX_TOPICS
from engine.errors import InputError
from engine.means import Floats, Integers
from engine.model.retirement import Retirement, joined, main_words
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC

# As in a model that is trained afresh.
TEXTS_A_CLUSTER, MAX_CLUSTERS = 8, 800
# A word that no text of a split topic has is shared as if by this many tokens, in the parts' proportions.
SPLIT_SMOOTHING = 0.1


class Draft:
    """`counts` is n_wt, and `centres` has the retired topics' clusters too. New topics take new indexes."""

    def __init__(self, model: TopicModel, texts: Texts) -> None:
        self.model, self.texts = model, texts
        em = model.revived(model.retired).em
        self.counts, self.centres = em.phi * em.topic_counts, em.centres
        self.retired, self.removed = set(model.retired), set(model.retirement.removed)

    @cached_property
    def owners(self) -> Integers:
        """The topic of each text, or NO_TOPIC."""
        return read(self.finished(), self.texts, themes="none").largest

    @property
    def size(self) -> int:
        """The number of indexes."""
        return self.counts.shape[1]

    @property
    def live(self) -> list[int]:
        return [topic for topic in range(self.size) if topic not in self.retired]

    def texts_of(self, topic: int) -> Integers:
        return np.flatnonzero(self.owners == topic)

    def merge(self, topics: Sequence[int]) -> None:
        """The first topic takes in the others."""
        kept, *others = topics
        self.counts[:, kept] = self.counts[:, list(topics)].sum(1)
        self.counts[:, others] = 0
        self.retired.update(others)
        if self.centres:
            owners = np.where(np.isin(self.centres.owners, others), kept, self.centres.owners)
            self.centres = replace(self.centres, owners=owners.astype(np.int32))
        if "owners" in vars(self):
            self.owners[np.isin(self.owners, others)] = kept

    def remove(self, topic: int) -> None:
        self.retired.add(topic)
        self.removed.add(topic)
        if not self.counts[:, self.live].any() or (
            self.centres and not np.isin(self.centres.owners, self.live).any()
        ):
            raise InputError(f"Topic {topic} is the last with a subject. Keep it, or delete the model.")
        vars(self).pop("owners", None)

    def split(self, topic: int, into: int, name: Sequence[int] = ()) -> list[int]:
        """The indexes of the parts, or none if the texts cannot be told apart.

        The topic's own index goes to the part with the most tokens of the words `name`, or to the largest.
        """
        every = self.texts_of(topic)
        chosen = np.sort(np.random.default_rng(0).permutation(every)[:CLUSTERED_TEXTS])
        if len(chosen) < into or (parts := self.texts.divide(chosen, into)).max() + 1 < into:
            return []
        found, sizes = self.texts.counts(chosen, parts, into), np.bincount(parts)
        order = np.lexsort([-sizes, -found[list(name)].sum(0)])
        places = np.empty(into, np.int64)
        places[order] = [topic, *self._new_indexes(into - 1)]
        found += SPLIT_SMOOTHING * sizes / len(chosen)
        self.counts[:, places] = self.counts[:, [topic]] * found / found.sum(1, keepdims=True)
        self.owners[chosen] = places[parts]
        if self.centres:
            own = self.centres.owners == topic
            weight = max(self.centres.sizes[own].sum(), 1) / len(chosen)
            new = [self.clusters(self.texts.vectors[chosen[parts == k]], places[k], weight) for k in order]
            self.centres = joined(self.centres.only(~own), *new)
        return places[order].tolist()

    def add(self, chosen: Integers) -> int:
        """A new topic of these texts, whose tokens and clusters their topics give up."""
        tokens = self.texts.bags[chosen].sum(0)
        scale = self.counts[:, self.live].sum() / max(len(self.texts.corpus.words), 1)
        donors, shares = np.unique(self.owners[chosen], return_counts=True)
        donors, shares = donors[donors != NO_TOPIC], shares[donors != NO_TOPIC]
        giving = self.counts[:, donors] * shares
        giving *= (scale * tokens / np.maximum(giving.sum(1), 1e-9))[:, None]
        self.counts[:, donors] -= np.minimum(giving, self.counts[:, donors])
        weight = 1.0
        if centres := self.centres:
            live = np.flatnonzero(np.isin(centres.owners, self.live))
            nearest = live[centres.only(live).nearest(self.texts.vectors)]
            leaving, near = (
                np.bincount(each, minlength=len(centres.owners)) for each in (nearest[chosen], nearest)
            )
            staying = 2 * leaving <= near
            self.centres = centres.only(staying | ~np.isin(centres.owners, centres.owners[staying]))
            weight = centres.sizes[live].sum() / len(self.texts)
        topic = self.append(scale * tokens, self.texts.vectors[chosen] if self.centres else None, weight)
        self.owners[chosen] = topic
        return topic

    def append(self, counts: Floats, vectors: Floats | None, weight: float = 1.0) -> int:
        """A new topic with these word counts and these documents' vectors, which no topic had before."""
        [topic] = self._new_indexes(1)
        self.counts[:, topic] = counts
        if self.centres and vectors is not None:
            self.centres = joined(self.centres, self.clusters(vectors, topic, weight))
        return topic

    def clusters(self, vectors: Floats, topic: int, weight: float = 1.0) -> Centres:
        """Small clusters of some documents for a topic, in which each document counts `weight` times."""
        assert self.centres
        count = max(len(vectors) // max(TEXTS_A_CLUSTER, len(self.texts) // MAX_CLUSTERS), 1)
        clusters = k_means(self.centres.centred(vectors), count, np.random.default_rng(0))
        made = Centres.of(self.centres.mean, vectors, clusters, np.full(count, topic))
        made = made.only(made.sizes > 0)
        return replace(made, sums=made.sums * np.float32(weight), sizes=made.sizes * np.float32(weight))

    def finished(self) -> TopicModel:
        """The model as it stands. New topics have no keywords or labels yet."""
        model, added = self.model, self.size - len(self.model.keywords)
        full = em_of(self.counts, replace(model.em, centres=self.centres))
        words = {
            topic: model.retirement.words.get(topic)
            or main_words(self.counts[:, topic], model.vocabulary.keys)
            for topic in self.retired
        }
        em, retirement = Retirement.of(full, words, self.removed)
        return replace(
            model,
            em=em,
            retirement=retirement,
            keywords=np.pad(model.keywords, [(0, added), (0, 0)], constant_values=-1),
            labels=model.automatic_labels() + [""] * added,
            perplexities=None,
            general=None if model.general in self.retired else model.general,
        )

    def _new_indexes(self, count: int) -> range:
        check_indexes(self.size + count)
        self.counts = np.pad(self.counts, [(0, 0), (0, count)])
        return range(self.size - count, self.size)


def em_of(counts: Floats, like: EmModel) -> EmModel:
    """The model with these n_wt. The column of a topic with no token still has to be a distribution."""
    sizes = counts.sum(0, dtype=np.float64).astype(np.float32)
    phi = np.where(sizes > 0, counts / np.maximum(sizes, 1e-30), 1 / len(counts)).astype(np.float32)
    return replace(like, phi=phi, topic_counts=sizes)


def check_indexes(count: int) -> None:
    if count > MAX_TOPICS:
        raise InputError(
            f"This takes {count:,} topic indexes, retired ones included, and the limit is {MAX_TOPICS:,}. "
            "Train a model that descends from none."
        )
