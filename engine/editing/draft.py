"""A model's topics while they are being changed. Edits and retraining make their changes through it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.clustering.centres import Centres
from engine.corpus.arrays import Corpus
from engine.editing import rule
from engine.editing.placement import read
from engine.editing.texts import CLUSTERED_TEXTS, Texts
from engine.em.em_model import EmModel
from engine.em.options import MAX_TOPICS
from engine.em.pins import Pins
from engine.errors import InputError
from engine.means import Floats, Integers, members, unit
from engine.model.examples import Examples, TopicExample
from engine.model.retirement import Retirement, joined, main_words
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC

# A word that no text of a split topic has is shared as if by this many tokens, in the parts' proportions.
SPLIT_SMOOTHING = 0.1
# A word or a cluster whose texts all leave keeps this share, so that no topic is left with nothing.
KEPT_SHARE = 0.01
TAUGHT_TEXTS = 4000


class Draft:
    """`counts` is n_wt, and `centres` has the retired topics' clusters too. New topics take new indexes."""

    def __init__(self, model: TopicModel, texts: Texts) -> None:
        self.model, self.texts = model, texts
        em = model.revived(model.retired).em
        self.counts, self.centres = em.phi * em.topic_counts, em.centres
        self.retired, self.removed = set(model.retired), set(model.retirement.removed)
        self.empty = dict(model.retirement.empty)
        self.examples = replace(model.examples, words=model.examples.words or texts.words)
        self._owners: Integers | None = None

    @property
    def owners(self) -> Integers:
        """The topic of each text, or NO_TOPIC. All texts are tagged when it is first asked for."""
        if self._owners is None:
            self._owners = read(self.finished(), self.texts, themes="none").largest
        return self._owners

    @owners.setter
    def owners(self, topics: Integers) -> None:
        self._owners = topics

    @property
    def size(self) -> int:
        """The number of indexes."""
        return self.counts.shape[1]

    @property
    def live(self) -> list[int]:
        return [topic for topic in range(self.size) if topic not in self.retired]

    def texts_of(self, topic: int) -> Integers:
        return np.flatnonzero(self.owners == topic)

    def pinned_rows(self) -> Integers:
        """The texts that are examples."""
        pins = self.examples.pins()
        return np.array(list(pins.found_in(self.texts.corpus)) if pins else [], np.int64)

    def include(self, texts: Corpus) -> Integers:
        """The rows of these texts. Those that the corpus lacks are added, with no topic."""
        owners = self.owners
        self.texts, rows = self.texts.including(texts)
        self.owners = np.append(owners, np.full(len(self.texts) - len(owners), NO_TOPIC))
        return rows

    def replace_examples(self, examples: Sequence[TopicExample]) -> None:
        """Adds example texts, and drops the earlier examples of the same texts."""
        # The corpus is tagged before the examples have their say, or it would seem that nothing has to move.
        self.owners = self.owners
        taken = {one.words for each in examples for one in each.fingerprints}
        pins = replace(self.examples, items=tuple(examples)).pins()

        def is_replaced(earlier: TopicExample) -> bool:
            return any(one.words in taken and pins and pins.has(one) for one in earlier.fingerprints)

        kept = [each for each in self.examples.items if not is_replaced(each)]
        self.examples = replace(self.examples, items=(*kept, *examples))

    def merge(self, topics: Sequence[int]) -> None:
        """The first topic takes in the others."""
        kept, *others = topics
        self.counts[:, kept] = self.counts[:, list(topics)].sum(1)
        self.counts[:, others] = 0
        self.retired.update(others)
        if self.centres:
            owners = np.where(np.isin(self.centres.owners, others), kept, self.centres.owners)
            self.centres = replace(self.centres, owners=owners.astype(np.int32))
        self.examples = self.examples.moved(dict.fromkeys(others, kept))
        self.empty = {topic: words for topic, words in self.empty.items() if topic not in topics}
        if self._owners is not None:
            self._owners[np.isin(self._owners, others)] = kept

    def remove(self, topic: int) -> None:
        self.retired.add(topic)
        self.removed.add(topic)
        if not self.counts[:, self.live].any() or (
            self.centres and not np.isin(self.centres.owners, self.live).any()
        ):
            raise InputError(f"Topic {topic} is the last with a subject. Keep it, or delete the model.")
        self.examples, self._owners = self.examples.moved({topic: None}), None

    def split(
        self,
        topic: int,
        into: int,
        name: Sequence[int] = (),
        divide: Callable[[Integers], Integers] | None = None,
    ) -> list[int]:
        """The indexes of the parts, or none if the texts cannot be told apart.

        The topic's own index goes to the part with the most tokens of the words `name`, or to the largest.
        `divide` gives the part of each of some texts; by default they are clustered.
        """
        every = self.texts_of(topic)
        chosen = np.sort(np.random.default_rng(0).permutation(every)[:CLUSTERED_TEXTS])
        if len(chosen) < into:
            return []
        parts = divide(chosen) if divide else self.texts.divide(chosen, into)
        if len(np.unique(parts)) < into:
            return []
        found, sizes = self.texts.counts(chosen, parts, into), np.bincount(parts)
        order = np.lexsort([-sizes, -found[list(name)].sum(0)])
        places = np.empty(into, np.int64)
        places[order] = [topic, *self.new_indexes(into - 1)]
        found += SPLIT_SMOOTHING * sizes / len(chosen)
        self.counts[:, places] = self.counts[:, [topic]] * found / found.sum(1, keepdims=True)
        self.owners[chosen] = places[parts]
        self._share_examples(topic, chosen)
        if self.centres:
            own = self.centres.owners == topic
            weight = max(self.centres.sizes[own].sum(), 1) / len(chosen)
            self.centres = joined(self.centres.only(~own), self.clusters(chosen, places[parts], weight))
        return places[order].tolist()

    def _share_examples(self, topic: int, rows: Integers) -> None:
        """The example texts of a topic that is split go to the parts that their rows are now in."""
        items = list(self.examples.items)
        own = ((one, k) for k, each in enumerate(items) if each.topic == topic for one in each.fingerprints)
        if pins := Pins.of(self.examples.words, own):
            for position, numbers in pins.found_in(self.texts.corpus.select(rows)).items():
                for k in numbers:
                    items[k] = replace(items[k], topic=int(self.owners[rows[position]]), guess=None)
        self.examples = replace(self.examples, items=tuple(items))

    def move(self, rows: Integers, topics: Integers, weights: Floats) -> None:
        """The texts take these topics, and their tokens and their part of the clusters go with them."""
        is_moving = self.owners[rows] != topics
        rows, topics, weights = rows[is_moving], topics[is_moving], weights[is_moving]
        if not len(rows):
            return
        scale = self.counts[:, self.live].sum() / max(len(self.texts.corpus.words), 1)
        given = rows[self.owners[rows] != NO_TOPIC]
        donors, numbers = np.unique(self.owners[given], return_inverse=True)
        lost = scale * self.texts.counts(given, numbers, len(donors))
        self.counts[:, donors] = np.maximum(
            self.counts[:, donors] - lost, KEPT_SHARE * self.counts[:, donors]
        )
        takers, numbers = np.unique(topics, return_inverse=True)
        self.counts[:, takers] += scale * self.texts.counts(rows, numbers, len(takers))
        self.empty = {topic: words for topic, words in self.empty.items() if topic not in takers}
        self.owners[rows] = topics
        if self.centres:
            self.centres = self._moved_clusters(self.centres, rows, weights)

    def _moved_clusters(self, centres: Centres, rows: Integers, weights: Floats) -> Centres:
        """The moved texts make new clusters. One that they leave shrinks, and goes if no text stays in it."""
        is_live, vectors = np.isin(centres.owners, self.live), self.texts.vectors
        live, dormant = centres.only(is_live), centres.only(~is_live)
        nearest, count = live.nearest(vectors), len(live.owners)
        leaving = rows[(live.owners[nearest[rows]] != self.owners[rows]) & (self.texts.documents[rows] >= 0)]
        left, near = np.bincount(nearest[leaving], minlength=count), np.bincount(nearest, minlength=count)
        sums = members(nearest[leaving], count) @ live.centred(vectors[leaving])
        share = np.minimum(left / np.maximum(np.maximum(near, live.sizes), 1), 1 - KEPT_SHARE).astype(
            np.float32
        )
        directions = unit(live.sums - sums * (share * live.sizes / np.maximum(left, 1))[:, None])
        lengths = np.linalg.norm(live.sums, axis=1) * (1 - share)
        live = replace(
            live, sums=(directions * lengths[:, None]).astype(np.float32), sizes=live.sizes * (1 - share)
        )
        stays = (left < near) | (share < 0.5)
        stays |= ~np.isin(live.owners, live.owners[stays])
        weight = max(centres.sizes[is_live].sum() / len(self.texts), 1)
        changed = joined(live.only(stays), self.clusters(rows, self.owners[rows], weight))
        free = np.append(np.flatnonzero(left[stays]), np.arange(stays.sum(), len(changed.owners)))
        # The texts nearest to the new clusters keep them from taking more than they were given.
        nearness = (changed.centred(vectors) @ changed.directions[free].T).max(1)
        taught = np.union1d(rows, np.argsort(-nearness)[: np.clip(20 * len(rows), 300, TAUGHT_TEXTS)])
        every = np.ones(len(vectors), np.float32)
        every[rows] = weights
        return joined(
            rule.turned(changed, vectors[taught], self.owners[taught], every[taught], free), dormant
        )

    def append(self, rows: Integers) -> int:
        """A new topic of these texts, or of none, for which the other topics give up nothing."""
        [topic] = self.new_indexes(1)
        self.counts[:, topic] = self.texts.bags[rows].sum(0)
        if self.centres and len(rows):
            weight = max(
                self.centres.sizes[np.isin(self.centres.owners, self.live)].sum() / len(self.texts), 1
            )
            self.centres = joined(self.centres, self.clusters(rows, np.full(len(rows), topic), weight))
        return topic

    def clusters(self, rows: Integers, topics: Integers, weight: float = 1.0) -> Centres:
        """Small clusters of some texts for their topics, in which each text counts `weight` times."""
        assert self.centres
        made, _ = rule.clusters_of(self.centres.mean, self.texts.vectors[rows], topics, len(self.texts))
        return replace(made, sums=made.sums * np.float32(weight), sizes=made.sizes * np.float32(weight))

    def finished(self) -> TopicModel:
        """The model as it stands. New topics have no keywords or labels yet."""
        model, added = self.model, self.size - len(self.model.keywords)
        full = em_of(self.counts, replace(model.em, centres=self.centres))
        words = {
            topic: model.retirement.remembered.get(topic)
            or main_words(self.counts[:, topic], model.vocabulary.keys)
            for topic in self.retired
        }
        em, retirement = Retirement.of(full, words, self.removed)
        return replace(
            model,
            em=em,
            retirement=replace(retirement, empty={t: own for t, own in self.empty.items() if t not in words}),
            keywords=np.pad(model.keywords, [(0, added), (0, 0)], constant_values=-1),
            labels=model.automatic_labels() + [""] * added,
            perplexities=None,
            general=None if model.general in self.retired else model.general,
        ).with_examples(self._live_examples())

    def _live_examples(self) -> Examples:
        return self.examples.moved(dict.fromkeys(self.retired)) if self.retired else self.examples

    def new_indexes(self, count: int) -> range:
        check_indexes(self.size + count)
        self.counts = np.pad(self.counts, [(0, 0), (0, count)])
        return range(self.size - count, self.size)


def em_of(counts: Floats, like: EmModel) -> EmModel:
    """The model with these n_wt. The column of a topic with no token still has to be a distribution."""
    sizes = counts.sum(0, dtype=np.float64).astype(np.float32)
    phi = np.where(sizes > 0, counts / np.maximum(sizes, 1e-30), 1 / len(counts)).astype(np.float32)
    return replace(like, phi=phi, topic_counts=sizes)


def filled_up(counts: Floats, topics: Sequence[int] | Integers) -> Floats:
    """n_wt in which these topics have enough of the corpus's usual words for a fifth of the mean size.

    Smoothing gives every topic a little of each word, which would draw rare words to a far smaller one.
    """
    counts, sizes = counts.copy(), counts.sum(0)
    lacking = np.maximum(sizes[sizes > 0].mean() / 5 - sizes[topics], 0)
    counts[:, topics] += np.outer(counts.sum(1) / sizes.sum(), lacking)
    return counts


def check_indexes(count: int) -> None:
    if count > MAX_TOPICS:
        raise InputError(
            f"This takes {count:,} topic indexes, retired ones included, and the limit is {MAX_TOPICS:,}. "
            "Train a model that descends from none."
        )
