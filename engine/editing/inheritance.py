"""Where a retrained model starts: from its parent's topics, edited to suit the new corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from engine.clustering.centres import Centres
from engine.clustering.ward import joining_costs, squared_distances
from engine.editing.draft import Draft
from engine.editing.lineage import AnnotatedModel
from engine.editing.pieces import Texts
from engine.editing.placement import Placement, read
from engine.editing.subjects import Subject, texts_about, topic_covering, topic_showing
from engine.means import Floats, Integers
from engine.model.hierarchy import topic_points
from engine.model.retirement import joined
from engine.tagging.document_fit import NO_TOPIC

# A subject is there if it has this many texts and this share of its usual number; more if it is retired.
LEAST_TEXTS, LEAST_SHARE, RETURNING_SHARE = 3, 0.3, 0.5
# Strays from other subjects fit loosely, so a text counts from the first fit on, and in full from the second.
COUNTING_FITS = 0.7, 0.95
# Without memory, a topic's old words still weigh this much beside its new texts', or a small corpus would
# let it drift. A topic that is marked as good is held twice as firmly.
HOLD = 0.3


class RetrainOptions(NamedTuple):
    """What the request asks of the topics. `memory` is how much a token of the parent counts."""

    topics: int | None
    backgrounds: int
    seeds: Sequence[Subject]
    memory: float


@dataclass(frozen=True)
class Inheritance:
    """Topic k of a training run starts as `indexes[k]` of the parent, or as a new one beyond its indexes."""

    indexes: list[int]
    counts: Floats  # n_wt to start from
    memory: Floats  # for each topic, how much those counts weigh in every pass
    remembered: float  # how much a token of the parent's own corpus still counts
    background: list[int]
    seeded: list[int | None]  # the topic of each list of seed words, if the corpus has its subject
    centres: Centres | None
    documents: Integers  # those that went into the centres, and the cluster of each
    clusters: Integers

    @classmethod
    def of(cls, parent: AnnotatedModel, texts: Texts, options: RetrainOptions) -> Self | None:
        """None if no subject lasts. The parent must read as the texts were read.

        Unwanted subjects are trained too, beyond the topics that are asked for, so that their text spoils no
        other topic.
        """
        model = parent.model.revived(parent.model.retired)
        draft, background = Draft(model, texts), list(model.em.background)
        draft.retired = _gone(parent, read(model, texts), options.memory) - set(background)
        if not set(draft.live) - set(background) - parent.unwanted:
            return None
        # What is left of a subject that has shrunk may yet make a theme, and so keep its index.
        reading = read(draft.finished(), texts)
        draft.owners = reading.largest
        for theme in reading.themes:
            vectors = texts.vectors[theme] if draft.centres else None
            draft.owners[theme] = draft.append(texts.bags[theme].sum(0), vectors)
        seeded = [_seeded(subject, draft) for subject in options.seeds]
        background += [
            draft.append(np.zeros(texts.words), None) for _ in range(options.backgrounds - len(background))
        ]
        newcomers = range(len(model.keywords), draft.size)
        if options.topics:
            named = {*parent.marked("good"), *parent.names}
            spared = named | {*newcomers} | {topic for topic in seeded if topic is not None}
            count = options.topics + len(parent.unwanted - draft.retired)
            _resize(draft, count, {*parent.unwanted, *background}, spared)

        indexes = draft.live
        memory = np.where(np.isin(indexes, newcomers), 0, options.memory).astype(np.float32)
        counts, weights = _counts(draft, memory, parent.marked("good"))
        return cls(
            indexes,
            counts,
            weights,
            options.memory,
            [indexes.index(topic) for topic in background],
            [indexes.index(topic) if topic in indexes else None for topic in seeded],
            *_centres(draft, memory),
        )


def _gone(parent: AnnotatedModel, reading: Placement, memory: float) -> set[int]:
    """The parent's topics that have too little text, new or remembered."""
    model, topics = parent.model, reading.topics
    given = topics != NO_TOPIC
    weights = np.interp(reading.fit[given], COUNTING_FITS, (0, 1))
    found = np.bincount(topics[given], weights, len(model.keywords))
    former = model.revived(model.retired).em.topic_counts
    usual = former / max(former[found >= 1].sum(), 1) * found.sum()
    least = np.where(model.em.topic_counts > 0, LEAST_SHARE, RETURNING_SHARE)
    lasting = (found >= np.minimum(LEAST_TEXTS, usual / 2)) & (found > least * usual)
    return set(np.flatnonzero(~lasting & (memory * model.em.topic_counts < 1)).tolist())


def _seeded(subject: Subject, draft: Draft) -> int | None:
    """The topic that has the subject, which is added if there is none."""
    if not subject.words.any() or not len(chosen := texts_about(subject, draft)):
        return None
    found = topic_showing(subject, chosen, draft), topic_covering(chosen, draft)
    return draft.add(chosen) if found == (None, None) else next(each for each in found if each is not None)


def _resize(draft: Draft, count: int, apart: set[int], spared: set[int]) -> None:
    """Merges the most alike topics, the `spared` ones last, or splits the largest. Those `apart` stay."""
    free = [topic for topic in draft.live if topic not in apart]
    if (surplus := min(len(draft.live) - count, len(free) - 1)) > 0:
        em = draft.finished().em
        squares, sizes = (
            squared_distances(topic_points(em, free)).clip(0).astype(float),
            em.topic_counts[free] + 1e-9,
        )
        is_spared = np.isin(free, list(spared)).astype(float)
        for _ in range(surplus):
            # A merged topic stays at the place of its main part.
            costs = joining_costs(squares, sizes) + 8 * sizes.sum() * is_spared * is_spared[:, None]
            pair = divmod(int(costs.argmin()), len(free))
            kept, gone = sorted(pair, key=lambda k: (-is_spared[k], -sizes[k]))
            draft.merge([free[kept], free[gone]])
            sizes[kept] += sizes[gone]
            squares[gone] = squares[:, gone] = np.inf
    whole = set(apart)
    while len(draft.live) < count:
        texts = np.bincount(draft.owners[draft.owners != NO_TOPIC], minlength=draft.size)
        free = [topic for topic in draft.live if topic not in whole]
        if not free:
            whole.add(draft.append(np.zeros(draft.texts.words), None))
            continue
        largest = max(free, key=lambda topic: texts[topic] / (1 + (topic in spared)))
        if not draft.split(largest, 2):
            whole.add(largest)


def _counts(draft: Draft, memory: Floats, good: set[int]) -> tuple[Floats, Floats]:
    """n_wt and their weights. With no memory, a topic has its old words at the size of its new texts."""
    live, given = draft.live, draft.owners != NO_TOPIC
    counts, holds = draft.counts[:, live], np.where(np.isin(live, list(good)), 2 * HOLD, HOLD)
    sizes = np.bincount(draft.owners[given], draft.texts.corpus.lengths[given], draft.size)[live]
    counts *= np.where(memory > 0, 1, sizes / np.maximum(counts.sum(0), 1e-9))
    return counts, np.where(memory > 0, memory, holds).astype(np.float32)


def _centres(draft: Draft, memory: Floats) -> tuple[Centres | None, Integers, Integers]:
    """A topic's new texts join the clusters that it remembers, or else make new ones."""
    texts, none = draft.texts, np.empty(0, np.int64)
    if not texts.corpus.vectors:
        return None, none, none
    mean = texts.vectors.sum(0) / (len(texts) + 1)
    earlier = draft.centres = draft.centres or Centres.of(mean, texts.vectors[:0], none, none)
    parts: list[Centres] = []
    documents: list[Integers] = []
    clusters: list[Integers] = []
    for topic, index in enumerate(draft.live):
        own = np.flatnonzero((draft.owners == index) & (texts.corpus.lengths > 0))
        part, vectors = earlier.only(earlier.owners == index), texts.vectors[own]
        if memory[topic] and len(part.owners):
            nearest = part.nearest(vectors)
            part = part.adding(vectors, nearest, memory[topic])
        elif len(own):
            part = draft.clusters(vectors, index)
            nearest = part.nearest(vectors)
        else:
            continue
        documents.append(texts.documents[own])
        clusters.append(nearest + sum(len(each.owners) for each in parts))
        parts.append(replace(part, owners=np.full_like(part.owners, topic)))
    return joined(*parts), np.concatenate(documents), np.concatenate(clusters)
