"""Examples as a model reads them: which of their clauses they are about, and their fingerprints."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.corpus.arrays import Corpus, bags_of
from engine.em.pins import fingerprints
from engine.means import Floats, Integers, members, unit
from engine.model.examples import TopicExample
from engine.model.topic_model import TopicModel


class ReadExamples(NamedTuple):
    """`units` are the documents or clauses that the examples are about, and `topics` has each one's."""

    examples: list[TopicExample]
    units: Corpus
    topics: Integers


def encoded(model: TopicModel, examples: Sequence[TopicExample]) -> tuple[Corpus, Integers]:
    """The examples' distinct texts, and which of them each example has."""
    numbers: dict[str | tuple[str, ...], int] = {}
    texts = [
        ", ".join(each.text) if each.kind == "words" and each.text else each.text or "" for each in examples
    ]
    rows = [
        numbers.setdefault(text if isinstance(text, str) else tuple(text), len(numbers)) for text in texts
    ]
    distinct = [text if isinstance(text, str) else list(text) for text in numbers]
    return model.encode(distinct), np.array(rows, np.int64)


def read_examples(
    model: TopicModel, examples: Sequence[TopicExample], read: tuple[Corpus, Integers] | None = None
) -> ReadExamples:
    """Example texts with their fingerprints. `read` is what `encoded` gives for them, if that is at hand.

    Where the model reads by clause, a document is an example by its clause that is most like the topic, and
    one with several topics by another clause for each, as far as it has any.
    """
    corpus, rows = read or encoded(model, examples)
    units, documents = corpus.units()
    topics, words = np.array([each.topic for each in examples], np.int64), model.examples.words
    whole, parts = fingerprints(corpus, words), fingerprints(units, words)
    firsts = documents.searchsorted(np.arange(len(corpus) + 1))
    likeness = _likeness(model, corpus, units, rows, topics) if units is not corpus else None
    done, chosen, taken = [], [], set[int]()
    for example, row in zip(examples, rows.tolist(), strict=True):
        own = list(range(firsts[row], firsts[row + 1]))
        if example.span and corpus.clause_spans is not None and corpus.lengths[row]:
            spans, (start, end) = corpus.clause_spans[units.offsets[own]], example.span
            own = np.compress((spans[:, 0] < end) & (spans[:, 1] > start), own).tolist()
        elif likeness is not None and len(own) > 1:
            free = [each for each in own if each not in taken]
            own = [free[likeness[free, example.topic].argmax()]] if free else []
        taken.update(own)
        found = [parts[each] for each in own] + [whole[row]] * (bool(own) and not example.span)
        done.append(replace(example, fingerprints=tuple(dict.fromkeys(f for f in found if not f.is_blank))))
        chosen += [(each, example.topic) for each in own]
    numbers, owners = np.array(chosen, np.int64).reshape(-1, 2).T
    return ReadExamples(done, units.select(numbers), owners)


def _likeness(model: TopicModel, corpus: Corpus, units: Corpus, rows: Integers, topics: Integers) -> Floats:
    """Clauses × topics: how like each is to the topic as the model has it, and to the topic's examples."""
    size = max(len(model.keywords), topics.max() + 1)
    holds, words = members(topics, size), len(model.vocabulary)
    if (centres := model.em.centres) and corpus.vectors and units.vectors:
        shared = holds @ centres.centred(corpus.vectors.documents[rows]) / (holds.sum(1)[:, None] + 1)
        return centres.centred(units.vectors.documents) @ (unit(shared) + 2 * centres.of_topics(size)).T
    counts = (holds @ bags_of(corpus, words)[rows]).T.toarray()
    counts[:, : len(model.keywords)] += model.em.phi * model.em.topic_counts
    return bags_of(units, words) @ (counts / (counts.sum(1, keepdims=True) + 1))


def pinned(
    model: TopicModel, examples: Sequence[TopicExample], read: tuple[Corpus, Integers] | None = None
) -> TopicModel:
    """The model with these examples in place of its own, and new fingerprints of their texts.

    `read` is as for `read_examples`. A text that was left out of a model's file cannot be read, and goes.
    """
    model = replace(model, examples=replace(model.examples, words=len(model.vocabulary)))
    items = [each for each in examples if each.kind != "text"]
    if texts := [k for k, each in enumerate(examples) if each.kind == "text" and each.text is not None]:
        items += read_examples(
            model, [examples[k] for k in texts], read and (read[0], read[1][texts])
        ).examples
    return model.with_examples(replace(model.examples, items=tuple(items)))
