"""The tree of a model's topics: Ward's method joins the two most alike, again and again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.clustering.ward import ward_joins
from engine.em.em_model import EmModel
from engine.means import Floats, unit


class Branch(NamedTuple):
    """A topic, whose `id` is its index, or two branches joined at a `height` of up to 1."""

    id: int
    topics: list[int]  # the largest first
    children: list[int]
    height: float


def topic_points(em: EmModel, topics: Sequence[int]) -> Floats:
    """A row for each of these topics: √φ less its mean, and any encoder's direction, each of unit length."""
    roots = np.sqrt(em.phi[:, topics].T)
    points = unit(roots - roots.mean(0))
    return np.hstack([points, em.centres.of_topics(len(em.topic_counts))[topics]]) if em.centres else points


def branches(em: EmModel, general: int | None = None) -> list[Branch]:
    """The topics that have a subject, then the joins by rising height. The last is the root."""
    size = len(em.topic_counts)
    topics = [t for t in np.flatnonzero(em.topic_counts).tolist() if t not in (*em.background, general)]
    tree = [Branch(topic, [topic], [], 0.0) for topic in topics]
    if len(topics) < 2:
        return tree
    joins, tops = ward_joins(topic_points(em, topics), np.ones(len(topics)), 1), list(tree)
    heights = np.sqrt(np.clip([join.cost for join in joins], 0, None))
    for number, ((kept, gone, _), height) in enumerate(zip(joins, heights / (heights[-1] or 1), strict=True)):
        first, second = sorted([tops[kept], tops[gone]])
        joined = sorted(first.topics + second.topics, key=lambda topic: -em.topic_counts[topic])
        tops[kept] = Branch(size + number, joined, [first.id, second.id], float(height))
        tree.append(tops[kept])
    return tree


def cut(tree: list[Branch], count: int | None = None) -> list[Branch]:
    """The `count` branches that are left when the highest joins are undone, or each topic alone.

    By default there are about as many as the square root of the number of topics.
    """
    count = count or max(round((len(tree) / 2) ** 0.5), 2)
    kept = tree[: max(len(tree) - count + 1, (len(tree) + 1) // 2)]
    inner = {child for branch in kept for child in branch.children}
    return [branch for branch in kept if branch.id not in inner]
