"""A retrained model's topics take the indexes and names of their subjects in its parent, or new indexes."""

from dataclasses import replace
from itertools import count

import numpy as np

from engine.editing.draft import check_indexes
from engine.editing.inheritance import LEAST_TEXTS, Inheritance
from engine.editing.lineage import AnnotatedModel, Change, Descendant
from engine.editing.pieces import Texts
from engine.editing.refitting import refitted
from engine.editing.sameness import Overlap, as_read_with, overlap
from engine.model.retirement import Retirement, WordCounts, joined
from engine.model.topic_model import TopicModel
from engine.tagging.topic_words import words_in_mentions

# A topic that neither model gives a text stays with the one that it started from.
STARTING_TEXTS = 0.5


def succeed(
    parent: AnnotatedModel, trained: TopicModel, texts: Texts, start: Inheritance | None
) -> tuple[Descendant, list[int]]:
    """The child, and the index of each trained topic in it. `start` is what it took from this parent."""
    earlier = as_read_with(parent.model, trained.vocabulary, trained.encoder)
    everything = earlier.revived(earlier.retired)
    shared = overlap(everything, trained, texts)
    if start:
        _add_remembered(shared, start, parent, len(texts) / texts.corpus.lengths.sum())
    same = {topic: index for index, topic in shared.same.items()}
    same = {
        t: index
        for t, index in same.items()
        if t not in trained.em.background and index not in earlier.em.background
    }
    same |= dict(zip(trained.em.background, earlier.em.background, strict=False))
    new = count(len(earlier.keywords))
    indexes = [same[topic] if topic in same else next(new) for topic in range(len(trained.keywords))]
    check_indexes(size := next(new))

    # A model needs a topic, even if its corpus has nothing but what a user removed.
    unwanted = parent.unwanted if set(indexes) - parent.unwanted else parent.unwanted - set(indexes)
    gone = {index: parent.model.main_words(index) for index in {*range(len(earlier.keywords))} - {*indexes}}
    gone |= {index: trained.main_words(topic) for topic, index in enumerate(indexes) if index in unwanted}
    model = _with_current_labels(_placed(trained, everything, indexes, size, gone, unwanted), texts)
    if unwanted & set(indexes):
        model = refitted(model, trained, texts, [t for t, index in enumerate(indexes) if index in unwanted])
    marks = {topic: mark for topic, mark in parent.marks.items() if topic not in unwanted}
    child = AnnotatedModel(model, parent.names, marks)
    changes = _changes(parent, child, shared, indexes)
    named = [each.text for each in changes if each.kind == "retired" and each.topics[0] in parent.names]
    return Descendant(child, changes, named), indexes


def _add_remembered(
    shared: Overlap, start: Inheritance, parent: AnnotatedModel, texts_a_token: float
) -> None:
    """Text that a topic was given before, and that it remembers, is shared too. An unwanted one stays so."""
    before = parent.model.em.topic_counts
    for topic, index in enumerate(start.indexes):
        if index < len(before):
            tokens = start.remembered * min(before[index], start.counts[:, topic].sum())
            shared.texts[index, topic] += STARTING_TEXTS + tokens * texts_a_token
            if index in parent.unwanted:
                shared.texts[index, topic] += shared.texts.sum()


def _placed(
    trained: TopicModel,
    earlier: TopicModel,
    indexes: list[int],
    size: int,
    retired: WordCounts,
    removed: set[int],
) -> TopicModel:
    """The trained topics at their indexes, with the earlier ones' labels, and these topics retired."""

    def placed(own: np.ndarray, others: np.ndarray) -> np.ndarray:
        rows = np.resize(others, (size, *others.shape[1:]))
        rows[indexes] = own
        return rows

    em, old = trained.em, len(earlier.keywords)
    centres = em.centres and replace(em.centres, owners=np.take(indexes, em.centres.owners).astype(np.int32))
    if centres and (former := earlier.em.centres):
        centres = joined(centres, former.only(~np.isin(former.owners, indexes)))
    em = replace(
        em,
        phi=np.ascontiguousarray(placed(em.phi.T, earlier.em.phi.T).T),
        topic_counts=placed(em.topic_counts, earlier.em.topic_counts),
        background=tuple(indexes[topic] for topic in em.background),
        centres=centres,
    )
    em, retirement = Retirement.of(em, retired, removed)
    keywords = placed(trained.keywords, earlier.keywords)
    keywords[list(retired)] = -1
    perplexities = (
        None if trained.perplexities is None else placed(trained.perplexities, np.full(old, np.nan))
    )
    labels = earlier.automatic_labels() + [""] * (size - old)
    general = earlier.general if trained.general is None else indexes[trained.general]
    return replace(
        trained,
        em=em,
        retirement=retirement,
        keywords=keywords,
        perplexities=perplexities,
        labels=labels,
        general=None if general in retired else general,
    )


def _with_current_labels(model: TopicModel, texts: Texts) -> TopicModel:
    """An automatic label lasts for as long as its topic's texts, if it has any, use its words."""
    said = words_in_mentions(model, texts.corpus)

    def lasts(topic: int) -> bool:
        parts = [model.vocabulary.indexes(part) for part in model.labels[topic].split(", ")]
        return all(words and (said[words, topic].all() or not said[:, topic].any()) for words in parts)

    return model.relabelled([topic for topic in model.live if not lasts(topic)], said)


def _changes(
    parent: AnnotatedModel, child: AnnotatedModel, shared: Overlap, indexes: list[int]
) -> list[Change]:
    old, was_retired, retired = (
        len(parent.model.keywords),
        set(parent.model.retired),
        set(child.model.retired),
    )
    kept = sorted(set(range(old)) - was_retired - retired)
    changes = [Change("kept", kept, f"{len(kept)} of {old - len(was_retired)} topics kept their subjects.")]
    for index in sorted(retired - was_retired):
        topic, heir = parent.spell([index]), int(shared.texts[index].argmax())
        if index in parent.unwanted:
            changes.append(Change("removed", [index], f"Topic {topic} was removed, being marked as bad."))
        elif shared.texts[index].sum() < LEAST_TEXTS:
            changes.append(Change("retired", [index], f"Topic {topic} was retired: its subject has gone."))
        else:
            is_one = heir < len(indexes) and 2 * shared.texts[index, heir] > shared.texts[index].sum()
            where = f"topic {child.spell([indexes[heir]])}" if is_one else "other topics"
            text = f"Topic {topic} was retired: what is left of its text has gone to {where}."
            changes.append(Change("retired", [index], text))
    for index in sorted(was_retired - retired):
        changes.append(Change("returned", [index], f"Topic {child.spell([index])} has come back."))
    for index in range(old, len(child.model.keywords)):
        changes.append(Change("added", [index], f"Topic {child.spell([index])} is new."))
    return changes
