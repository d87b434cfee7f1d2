"""Coherence: whether a topic's words occur together more than by chance, or agree with marked chains."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.corpus.arrays import Corpus
from engine.means import FLOOR, Floats, Integers, defined_mean, group_sums, npmi, pmi, ratio
from engine.quality.cooccurrence import neighbours

ASSOCIATIONS: dict[str, Callable[[Floats, Floats, float], Floats]] = {
    "pmi": lambda joint, product, _: pmi(joint, product),
    "npmi": lambda joint, product, _: npmi(joint, product),
    "positive_pmi": lambda joint, product, shift: np.maximum(pmi(joint, product) - shift, 0),
    "t_score": lambda joint, product, _: (joint - product) / np.sqrt(joint + FLOOR),
    "ratio": lambda joint, product, _: ratio(joint, product),
}


def top_word_coherence(shares: Floats, association: Callable[[Floats, Floats], Floats]) -> float:
    """The mean over pairs of top words, less those with a word that the corpus lacks."""
    _, _, joint, product = top_pairs(shares)
    return defined_mean(association(joint, product))


def top_pairs(shares: Floats) -> tuple[Integers, Integers, Floats, Floats]:
    """The places u < v of the words that occur, with their P_uv and P_u P_v."""
    product, places = np.outer(shares.diagonal(), shares.diagonal()), np.arange(len(shares))
    u, v = np.nonzero((places[:, None] < places) & (product > 0))
    return u, v, shares[u, v], product[u, v]


class Pairs(NamedTuple):
    """The pairs of tokens that share a window, and the distinct pairs of words among them."""

    left: Integers
    right: Integers
    kinds: Integers
    """For each pair of tokens, its place in `u` and `v`."""
    u: Integers
    v: Integers


def find_pairs(corpus: Corpus, window: int, ordered: bool = False, full_windows: bool = False) -> Pairs:
    """Each token with the rest of the window that it starts; the lecture takes full windows only."""
    *_, documents, _, left, right = neighbours(corpus, window, np.ones(len(corpus.words), np.uint8))
    if full_windows:
        full = left + window <= corpus.offsets[documents[left] + 1]
        left, right = left[full], right[full]
    u, v = corpus.words[left], corpus.words[right]
    if not ordered:
        u, v = np.minimum(u, v), np.maximum(u, v)
    keys, kinds = np.unique(u.astype(np.int64) << 32 | v, return_inverse=True)
    return Pairs(left, right, kinds, keys >> 32, keys & 0xFFFFFFFF)


def pair_frequencies(pairs: Pairs, ordered: bool = False) -> tuple[Floats, Floats]:
    """P_uv and P_u P_v as shares of all pairs; unordered, each pair counts in both directions."""
    u, v = pairs.u, pairs.v
    joint = np.bincount(pairs.kinds) / len(pairs.kinds)
    if ordered:
        return joint, np.bincount(u, joint)[u] * np.bincount(v, joint)[v]
    alone = np.bincount(np.concatenate([u, v]), np.tile(joint, 2)) / 2
    return np.where(u == v, joint, joint / 2), alone[u] * alone[v]


def document_frequencies(pairs: Pairs, corpus: Corpus) -> tuple[Floats, Floats]:
    """P_uv and P_u P_v as shares of documents."""
    documents = corpus.token_documents

    def shares(items: Integers, holders: Integers) -> Floats:
        shape = (items.max(initial=-1) + 1, len(corpus))
        holds = sparse.csr_array((np.ones(len(items), bool), (items, holders)), shape)
        return np.diff(holds.indptr) / max(np.count_nonzero(corpus.lengths), 1)

    alone = shares(corpus.words, documents)
    return shares(pairs.kinds, documents[pairs.left]), alone[pairs.u] * alone[pairs.v]


def root_weighted_mean(weights: Floats, u: Integers, v: Integers, coh: Floats, counts: Floats) -> Floats:
    """Σ rel·coh / Σ rel for each topic t, over pairs that count `counts` times.

    rel = √(weights[u, t]·weights[v, t]), where the rows are words or tokens, dense or sparse.
    """
    roots = weights**0.5

    def total(values: Floats) -> Floats:
        links = sparse.csr_array((values.astype(roots.dtype), (u, v)), (roots.shape[0],) * 2)
        return (roots * (links @ roots)).sum(axis=0, dtype=float)

    return ratio(total(counts * coh), total(counts))


def threshold_mean(
    phi: Floats, u: Integers, v: Integers, coh: Floats, counts: Floats, least: float
) -> Floats:
    """The same with rel = [φ_ut φ_vt ≥ ε]."""
    terms = np.stack([counts * coh, counts], axis=1)
    sums = np.array([terms[column[u] * column[v] >= least].sum(axis=0) for column in phi.T.copy()])
    return ratio(*sums.T)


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
