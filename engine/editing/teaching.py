"""The rule, for a model that has topics already: new examples move the texts near them, and no others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.editing import rule
from engine.editing.draft import Draft
from engine.editing.encoded_examples import read_examples
from engine.editing.placement import known_to
from engine.em.tagger import Tagger
from engine.means import Floats, Integers, unit
from engine.model.examples import TopicExample

# The rule runs on the texts nearest to the examples: so many for each, within these bounds.
NEAR_TEXTS, LEAST_TEXTS, MOST_TEXTS = 30, 300, 2000
# Every other text is a weak example of the topics that it has. Its entry of Λ is its doubt, which is at least
# the first of these, times the second beside a user's answers or the third beside texts found for a subject.
LEAST_DOUBT, BESIDE_ANSWERS, BESIDE_FINDS = 0.07, 40.0, 12.0
# The prior is θ to this power, since θ is surer than it has reason to be.
PRIOR_POWER = 0.75


class Moves(NamedTuple):
    """Rows of a draft's texts, the topic that each should have, and how much that counts."""

    rows: Integers
    topics: Integers
    weights: Floats


def moves_for(draft: Draft, rows: Integers, topics: Integers, own_noise: float = BESIDE_FINDS) -> Moves:
    """These examples, and the texts that follow them to their topics. Earlier examples stay."""
    rows, firsts = np.unique(rows, return_index=True)
    topics, texts = topics[firsts], draft.texts
    used = np.sort(np.random.default_rng(0).permutation(len(rows))[: MOST_TEXTS // 2])
    near = _nearest(draft, rows[used], np.union1d(rows, draft.pinned_rows()))
    local, known = np.append(rows[used], near), np.arange(len(used))
    model = draft.finished()
    theta = Tagger(replace(model.em, pins=None)).theta(known_to(model, texts.corpus.select(local)))
    prior = np.zeros((len(local), max(draft.size, topics.max() + 1)), np.float32)
    prior[:, : draft.size] = theta**PRIOR_POWER / ((theta**PRIOR_POWER).sum(1, keepdims=True) + 1e-20)
    answers, noise = prior.copy(), own_noise * np.maximum(1 - prior.max(1), LEAST_DOUBT)
    answers[known], noise[known] = topics[used, None] == np.arange(prior.shape[1]), rule.EXAMPLE_NOISE
    space, everything = rule.Space.of(texts, local, draft.centres), np.arange(len(local))
    scores = rule.guess(space.kernel(everything), prior, everything, answers, noise)
    after = rule.spread(space, scores.clip(0), known, answers[known]).argmax(1)[len(used) :]
    # Spreading alone would move some texts too, and nobody asked for that.
    anyway = rule.spread(space, prior, known[:0], answers[:0]).argmax(1)[len(used) :]
    follows = np.isin(after, topics) & (after != anyway) & (after != draft.owners[near])
    weights = np.repeat([rule.EXAMPLE_WEIGHT, 1], [len(rows), follows.sum()])
    return Moves(np.append(rows, near[follows]), np.append(topics, after[follows]), weights)


def hold(draft: Draft, examples: Sequence[TopicExample]) -> tuple[Integers, Integers]:
    """Gives the draft example texts, in place of what was said of them before: their rows and topics."""
    read = read_examples(draft.finished(), examples)
    draft.replace_examples(read.examples)
    return draft.include(read.units), read.topics


def teach(draft: Draft, examples: Sequence[TopicExample]) -> None:
    """The texts take their topics, which the draft must have, and the texts that are like them follow."""
    rows, topics = hold(draft, examples)
    if len(rows):
        draft.move(*moves_for(draft, rows, topics, BESIDE_ANSWERS))


def _nearest(draft: Draft, rows: Integers, apart: Integers) -> Integers:
    texts = draft.texts
    if draft.centres:
        points = unit(texts.vectors - draft.centres.mean)
        nearness = np.concatenate([(part @ points[rows].T).max(1) for part in np.array_split(points, 16)])
    else:
        nearness = (texts.weights @ texts.weights[rows].sum(0)).astype(np.float32)
    order = np.argsort(-nearness, kind="stable")
    return order[~np.isin(order, apart)][: np.clip(NEAR_TEXTS * len(rows), LEAST_TEXTS, MOST_TEXTS)]
