"""Stretches of text on one topic, made from the tags of their tokens. Mentions and segments are such."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.em.tagger import Tags
from engine.means import Floats, Integers


def tag_sums(tags: Tags, edges: Integers) -> Floats:
    """Σ p(t|i) for each topic, over the tokens between each two edges."""
    topics, tokens = tags.mean.shape[1], slice(edges[0], edges[-1])
    stretches = np.arange(len(edges) - 1).repeat(np.diff(edges))
    cells = stretches[:, None] * topics + tags.topics[tokens]
    return np.bincount(cells.ravel(), tags.p[tokens].ravel(), (len(edges) - 1) * topics).reshape(-1, topics)


class Stretches(NamedTuple):
    """Stretch k is the known tokens `edges[k]:edges[k + 1]`. `weights` are the Σ p(t|i) of its topic."""

    edges: Integers
    topics: Integers
    weights: Floats

    @classmethod
    def of(cls, edges: Integers, sums: Floats) -> Self:
        """From their `tag_sums`. Each gets the topic that its tags give most to."""
        return cls(edges, sums.argmax(1), sums.max(1))

    @property
    def confidence(self) -> Floats:
        """The mean p(t|i) of each one's topic."""
        return np.minimum(self.weights / np.maximum(np.diff(self.edges), 1), 1)

    def joined(self, apart: NDArray[np.bool_]) -> tuple[Self, Integers]:
        """Neighbours on one topic become one, unless they are marked `apart`; and the first piece of each."""
        firsts = np.flatnonzero(np.append(True, apart | (self.topics[1:] != self.topics[:-1])))
        edges = np.append(self.edges[firsts], self.edges[-1])
        return type(self)(edges, self.topics[firsts], np.add.reduceat(self.weights, firsts)), firsts
