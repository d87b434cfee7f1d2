"""The tree of a model's topics: Ward's method joins the two most alike, again and again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage

from engine.em.em_model import EmModel
from engine.means import Floats, unit


class Branch(NamedTuple):
    """A topic, whose `id` is its index, or two branches joined at a `height` of up to 1."""

    id: int
    topics: list[int]  # the largest first
    children: list[int]
    height: float


def squared_distances(em: EmModel, topics: Sequence[int]) -> Floats:
    """Between these topics, by √φ less its mean and by the encoder's directions, each of unit length."""
    roots = np.sqrt(em.phi[:, topics].T)
    points = unit(roots - roots.mean(0))
    if em.centres:
        points = np.hstack([points, em.centres.of_topics(len(em.topic_counts))[topics]])
    products = points @ points.T
    return (products.diagonal() + products.diagonal()[:, None] - 2 * products).clip(0).astype(float)


def branches(em: EmModel) -> list[Branch]:
    """The topics that have a subject, then the joins by rising height. The last is the root."""
    size = len(em.topic_counts)
    topics = [t for t in np.flatnonzero(em.topic_counts).tolist() if t not in em.background]
    tree = [Branch(topic, [topic], [], 0.0) for topic in topics]
    if len(topics) < 2:
        return tree
    joins = linkage(np.sqrt(squared_distances(em, topics)[np.triu_indices(len(topics), 1)]), "ward")
    for number, (first, second, height, _) in enumerate(joins.tolist()):
        pair = tree[int(first)], tree[int(second)]
        joined = sorted(pair[0].topics + pair[1].topics, key=lambda topic: -em.topic_counts[topic])
        tree.append(Branch(size + number, joined, [each.id for each in pair], height / (joins[-1, 2] or 1)))
    return tree


def cut(tree: list[Branch], count: int) -> list[Branch]:
    """The `count` branches that are left when the highest joins are undone, or each topic alone."""
    kept = tree[: max(len(tree) - count + 1, (len(tree) + 1) // 2)]
    inner = {child for branch in kept for child in branch.children}
    return [branch for branch in kept if branch.id not in inner]
