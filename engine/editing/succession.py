"""A retrained model's topics take the indexes and names of their subjects in its parent, or new indexes."""

from dataclasses import replace
from itertools import count

import numpy as np

from engine.editing.draft import check_indexes, em_of, filled_up
from engine.editing.encoded_examples import pinned
from engine.editing.inheritance import LEAST_TEXTS, Inheritance
from engine.editing.lineage import AnnotatedModel, Change, Descendant
from engine.editing.refitting import refitted
from engine.editing.sameness import Overlap, as_read_with, overlap
from engine.editing.texts import Texts
from engine.model.retirement import Retirement, WordCounts, joined
from engine.model.topic_model import TopicModel
from engine.tagging.topic_words import words_in_mentions

# An empty topic keeps this much of its share, so that it still knows its words.
EMPTY_SHARE = 0.1


def succeed(
    parent: AnnotatedModel, trained: TopicModel, texts: Texts, start: Inheritance | None
) -> tuple[Descendant, list[int]]:
    """The child, and the index of each trained topic in it. `start` is what it took from this parent.

    The parent's names may go on beyond its indexes, for new categories that `start` has.
    """
    earlier = as_read_with(parent.model, trained.vocabulary, trained.encoder)
    everything, old = earlier.revived(earlier.retirement.remembered), len(earlier.keywords)
    shared = overlap(everything, trained, texts)
    same = {topic: index for index, topic in shared.same.items()}
    same = {
        t: index
        for t, index in same.items()
        if t not in trained.em.background and index not in earlier.em.background
    }
    same |= dict(zip(trained.em.background, earlier.em.background, strict=False))
    # A topic that started from one of the parent's was held to it, so only the others go by their texts.
    started = {topic: index for topic, index in enumerate(start.indexes if start else ()) if index < old}
    same = {topic: index for topic, index in same.items() if index not in started.values()} | started
    new = count(old)
    indexes = [same[topic] if topic in same else next(new) for topic in range(len(trained.keywords))]
    check_indexes(size := next(new))

    # A model needs a topic, even if its corpus has nothing but what a user removed.
    unwanted = parent.unwanted if set(indexes) - parent.unwanted else parent.unwanted - set(indexes)
    absent = {index: parent.model.main_words(index) for index in {*range(old)} - {*indexes}}
    unused = {index for index in parent.made & absent.keys() if shared.texts[index].sum() < LEAST_TEXTS}
    empty = {index: absent[index] for index in (start.empty if start else unused) & absent.keys()}
    gone = {index: words for index, words in absent.items() if index not in empty}
    gone |= {index: trained.main_words(topic) for topic, index in enumerate(indexes) if index in unwanted}
    model = _with_current_labels(_placed(trained, everything, indexes, size, gone, empty, unwanted), texts)
    if start and earlier.em.centres and earlier.unit == trained.unit:
        model = replace(model, fit_scale=earlier.fit_scale, loose=earlier.loose)
    elif start and not model.encoder and earlier.fit_scale.threshold < model.fit_scale.threshold:
        model = replace(model, fit_scale=earlier.fit_scale)
    if unwanted & set(indexes):
        model = refitted(model, trained, texts, [t for t, index in enumerate(indexes) if index in unwanted])

    newcomers = {index: indexes[t] for t, index in enumerate(start.indexes if start else ()) if index >= old}
    examples = start.examples if start else replace(earlier.examples, made=frozenset(parent.made))
    examples = examples.moved(newcomers).moved(dict.fromkeys(gone))
    model = pinned(replace(model, examples=examples), examples.items)
    names = {newcomers.get(t, t): name for t, name in parent.names.items() if t < old or t in newcomers}
    marks = {topic: mark for topic, mark in parent.marks.items() if topic not in unwanted}
    child = AnnotatedModel(model, names, marks)
    changes = _changes(parent, child, shared, indexes)
    named = [each.text for each in changes if each.kind == "retired" and each.topics[0] in parent.names]
    return Descendant(child, changes, named), indexes


def _placed(
    trained: TopicModel,
    earlier: TopicModel,
    indexes: list[int],
    size: int,
    retired: WordCounts,
    empty: WordCounts,
    removed: set[int],
) -> TopicModel:
    """The trained topics at their indexes, with the earlier labels, and the others retired or empty."""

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
    em.topic_counts[list(empty)] *= EMPTY_SHARE * min(
        trained.em.topic_counts.sum() / max(earlier.em.topic_counts.sum(), 1), 1
    )
    em, retirement = Retirement.of(em, retired, removed)
    em = em_of(filled_up(em.phi * em.topic_counts, [*empty]), em) if empty else em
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
        retirement=replace(retirement, empty=empty),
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

    return model.relabelled(
        [topic for topic in model.live if topic not in model.retirement.empty and not lasts(topic)], said
    )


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
    was_empty, empty = parent.model.retirement.empty.keys(), child.model.retirement.empty.keys()
    for index in sorted(empty - was_empty):
        changes.append(
            Change(
                "kept",
                [index],
                f"Topic {child.spell([index])} is empty: little or no text is on its subject.",
            )
        )
    for index in sorted((was_retired | was_empty) - retired - empty):
        changes.append(Change("returned", [index], f"Topic {child.spell([index])} has come back."))
    for index in range(old, len(child.model.keywords)):
        changes.append(Change("added", [index], f"Topic {child.spell([index])} is new."))
    return changes
