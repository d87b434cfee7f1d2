"""Held-out perplexity: how well a model predicts words that it has not seen, from other words near them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import jax
import numpy as np
from jax import Array

from engine.em import devices
from engine.em.corpus import Corpus
from engine.em.estep import Table
from engine.em.infer import Tagger

# So that no word is impossible, Φ is floored by a count for each word and topic, and θ by a share of p(t).
COUNT_FLOOR = 0.01
PRIOR_SHARE = 0.1
BLOCK = 1 << 12


class Predictions(NamedTuple):
    """At most a block of tokens: their documents, their words, and the θ that predicts each."""

    documents: np.ndarray
    words: np.ndarray
    theta: np.ndarray


class Scores(NamedTuple):
    """For some scored tokens: their documents, p(w_i) under the model, and the p_ti that this implies."""

    documents: np.ndarray
    likelihood: np.ndarray
    p: np.ndarray


def scores(tagger: Tagger, corpus: Corpus, form: Literal["halves", "context"] = "halves") -> Iterator[Scores]:
    """Score each document's second half by the θ of its first, or each token by its context without it."""
    for documents, words, theta in (halves if form == "halves" else contexts)(tagger, corpus):
        padded = np.resize(words, BLOCK), devices.pad(theta, (BLOCK, len(tagger.table.gain)))
        joint = np.asarray(joint_of(tagger.table, tagger.topic_counts, tagger.words, *padded))[: len(words)]
        likelihood = joint.sum(1)
        yield Scores(documents, likelihood, joint[:, : tagger.topics] / likelihood[:, None])


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, count, BLOCK))


def halves(tagger: Tagger, corpus: Corpus) -> Iterator[Predictions]:
    first = 0
    for part in corpus.batches(1 << 19):
        middles = part.offsets[:-1] + part.lengths // 2
        both = replace(part, offsets=np.sort(np.concatenate([part.offsets, middles])))
        seen, scored = (both.select(np.arange(half, len(both), 2)) for half in (0, 1))
        theta, documents = tagger.theta(seen), np.repeat(np.arange(len(part)), scored.lengths)
        for rows in blocks(len(documents)):
            yield Predictions(first + documents[rows], scored.words[rows], theta[documents[rows]])
        first += len(part)


def contexts(tagger: Tagger, corpus: Corpus) -> Iterator[Predictions]:
    # A second pass over the context would let a token see itself through its neighbours.
    blind = replace(tagger.context, include_self=False, depth=1)
    for start, _, theta in tagger.distributions(corpus, blind):
        positions = np.arange(start, start + len(theta))
        documents = np.searchsorted(corpus.offsets, positions, "right") - 1
        for rows in blocks(len(theta)):
            yield Predictions(documents[rows], corpus.words[positions[rows]], theta[rows])


@jax.jit
def joint_of(table: Table, topic_counts: Array, vocabulary: int, words: Array, theta: Array) -> Array:
    """φ_wt θ_t, both floored; a θ of zeros stands for p(t)."""
    counts = table.topics_of_words[words] * table.word_shares[words, None] * topic_counts.sum()
    phi = (counts + COUNT_FLOOR) / (topic_counts + COUNT_FLOOR * vocabulary)
    own = (1 - PRIOR_SHARE) * theta
    return phi * (own + (1 - own.sum(1, keepdims=True)) * table.topic_shares)


def perplexity(tagger: Tagger, corpus: Corpus) -> tuple[float, np.ndarray]:
    """exp(−mean ln p(w_i)) by halves: over all scored tokens, and for each topic with weights p_ti."""
    loss, mass = np.zeros(tagger.topics), np.zeros(tagger.topics)
    for _, likelihood, p in scores(tagger, corpus):
        loss, mass = loss - np.log(likelihood) @ p, mass + p.sum(0)
    return float(np.exp(loss.sum() / mass.sum())), np.exp(loss / np.maximum(mass, 1e-30))
