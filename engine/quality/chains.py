"""Consistency of topics with chains: words of a text that a person marked as being about one subject."""

from typing import NamedTuple

import numpy as np

from engine.corpus import Corpus
from engine.means import Floats, Integers, group_sums, ratio


class Consistency(NamedTuple):
    topics: Floats
    """cons_t, the mean of p(t|C) over the chains whose top topic is t."""
    chains: Floats
    """How many such chains each topic has."""
    separation: float
    """Distinct topics per fragment over chains: 1 where no two chains of a fragment share a topic."""


def consistency(p_tw: Floats, chains: Corpus, fragments: Integers) -> Consistency:
    """Chain C lies in fragment `fragments[C]`, and p(t|C) is the mean of p(t|w) over its words."""
    known = np.flatnonzero(chains.lengths)
    count = p_tw.shape[1]
    top, p = np.zeros(len(known), int), np.zeros(len(known))
    for row, chain in enumerate(known):
        p_tc = p_tw[chains.words[chains.offsets[chain] : chains.offsets[chain + 1]]].mean(axis=0)
        top[row], p[row] = p_tc.argmax(), p_tc.max()
    total, sizes = group_sums(top, np.ones(len(known)), p, count)
    distinct = len(np.unique(fragments[known] * count + top))
    return Consistency(ratio(total, sizes), sizes, float(ratio(distinct, len(known))))
