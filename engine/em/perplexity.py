"""Held-out perplexity: how well a model predicts words that it has not seen, from other words near them.

It reads words alone: the vector of a sentence would give away the very words that are to be predicted.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from engine.corpus.arrays import Corpus
from engine.em import devices
from engine.em.blocks import STRIPS, Block, Tile, lay_out
from engine.em.devices import SPLIT, WHOLE
from engine.em.estep import UNCHECKED, Table
from engine.em.tagger import Tagger

# So that no word is impossible, Φ is floored by a count for each word and topic, and θ by a share of p(t).
COUNT_FLOOR = 0.01
PRIOR_SHARE = 0.1
# The most tokens, and the most θ, that are scored at once.
TOKENS, THETAS = 1 << 13, 1 << 10


class Halves(NamedTuple):
    """The first and the second halves of some documents, and the number of the first of those."""

    seen: Corpus
    scored: Corpus
    first: int


class Predictions(NamedTuple):
    """Some tokens: their documents, their words, and the row of `theta` that predicts each."""

    documents: np.ndarray
    words: np.ndarray
    rows: np.ndarray
    theta: np.ndarray


class TokenLikelihoods(NamedTuple):
    """For some scored tokens: their documents, p(w_i) under the model, and the p_ti that this implies."""

    documents: np.ndarray
    likelihood: np.ndarray
    p: np.ndarray


class Perplexities(NamedTuple):
    """All of the same tokens. `by_topic` has the weights p_ti."""

    overall: float
    by_topic: np.ndarray
    baseline: float  # of word frequencies alone
    blended: float  # of the two mixed evenly, which shows a gain even where θ rests on two or three words


def perplexity(tagger: Tagger, parts: Iterable[Halves], frequencies: np.ndarray) -> Perplexities:
    """exp(−mean ln p(w_i)) by halves. `frequencies` are p(w) in the training text."""
    shape = tagger.table.topics_of_words.shape
    frequencies, found = devices.pad(frequencies, shape[:1]), []
    for seen, scored, _ in parts:
        theta = devices.pad(tagger.theta(seen), (THETAS, shape[1]))
        for piece in lay_out(scored, shape, 0, STRIPS[2:3]).pieces:
            found.append(
                losses(piece.block, tagger.table, tagger.topic_counts, tagger.words, theta, frequencies)
            )
    sums = np.concatenate(jax.device_get(found)).sum(0, dtype=np.float64)[:, : tagger.topics]
    overall, baseline, blended = np.exp(sums[1:].sum(1) / sums[0].sum()).tolist()
    return Perplexities(overall, np.exp(sums[1] / np.maximum(sums[0], 1e-30)), baseline, blended)


def scores(
    tagger: Tagger, corpus: Corpus, form: Literal["halves", "context"] = "halves"
) -> Iterator[TokenLikelihoods]:
    """Score each document's second half by the θ of its first, or each token by its context without it."""
    for each in (by_halves if form == "halves" else by_contexts)(tagger, corpus):
        joint = np.asarray(predict(tagger, each))[: len(each.words), : tagger.topics]
        likelihood = joint.sum(1)
        yield TokenLikelihoods(each.documents, likelihood, joint / likelihood[:, None])


def halves(corpus: Corpus) -> Iterator[Halves]:
    first = 0
    for part in corpus.batches(1 << 19, THETAS):
        middles = part.offsets[:-1] + part.lengths // 2
        both = Corpus(part.words, np.sort(np.concatenate([part.offsets, middles])), part.borders)
        seen, scored = (both.select(np.arange(half, len(both), 2)) for half in (0, 1))
        yield Halves(seen, Corpus(scored.words, scored.offsets), first)
        first += len(part)


def by_halves(tagger: Tagger, corpus: Corpus) -> Iterator[Predictions]:
    for seen, scored, first in halves(corpus):
        theta, rows = tagger.theta(seen), scored.token_documents
        for run in runs(len(rows), TOKENS):
            yield Predictions(first + rows[run], scored.words[run], rows[run], theta)


def by_contexts(tagger: Tagger, corpus: Corpus) -> Iterator[Predictions]:
    # A second pass over the context would let a token see itself through its neighbours.
    blind = replace(tagger.context, include_self=False, depth=1)
    for start, _, theta in tagger.distributions(replace(corpus, vectors=None), blind):
        for run in runs(len(theta), THETAS):
            positions = np.arange(len(theta))[run] + start
            documents = np.searchsorted(corpus.offsets, positions, "right") - 1
            yield Predictions(documents, corpus.words[positions], positions - positions[0], theta[run])


def runs(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def predict(tagger: Tagger, predictions: Predictions) -> Array:
    """φ_wt θ_t for each token, padded to one shape."""
    tokens = np.zeros((2, TOKENS), np.int32)
    tokens[:, : len(predictions.words)] = predictions.words, predictions.rows
    theta = devices.pad(predictions.theta, (THETAS, len(tagger.table.gain)))
    return joint_of(tagger.table, tagger.topic_counts, tagger.words, tokens, theta)


@devices.kernel()
def joint_of(table: Table, topic_counts: Array, vocabulary: int, tokens: Array, theta: Array) -> Array:
    words, rows = tokens
    return (
        floored_counts(table, topic_counts, words) * per_count(theta, table, topic_counts, vocabulary)[rows]
    )


def floored_counts(table: Table, topic_counts: Array, words: Array) -> Array:
    """n_wt of these words, floored."""
    word_counts = table.word_shares.at[words].get(**UNCHECKED) * topic_counts.sum()
    return table.topics_of_words.at[words].get(**UNCHECKED) * word_counts[:, None] + COUNT_FLOOR


def per_count(theta: Array, table: Table, topic_counts: Array, vocabulary: int) -> Array:
    """θ_t / n_t, both floored, which times n_wt is φ_wt θ_t. A θ of zeros stands for p(t)."""
    own = (1 - PRIOR_SHARE) * theta
    mixed = own + (1 - own.sum(1, keepdims=True)) * table.topic_shares
    return mixed / (topic_counts + COUNT_FLOOR * vocabulary)


@devices.kernel()
def losses(
    block: Block, table: Table, topic_counts: Array, vocabulary: int, theta: Array, frequencies: Array
) -> Array:
    """For each device and topic: Σ p_ti, then −Σ p_ti ln p(w_i) by the model, by frequency and by both."""

    def on_device(
        block: Block, table: Table, topic_counts: Array, factors: Array, frequencies: Array
    ) -> Array:
        def visit(sums: Array, _: Array, tile: Tile) -> Array:
            joint = floored_counts(table, topic_counts, tile.words) * factors.at[tile.spans].get(mode="clip")
            likelihood, frequency = joint.sum(1), frequencies[tile.words]
            is_token = frequency > 0
            predictions = likelihood, jnp.where(is_token, frequency, 1), (likelihood + frequency) / 2
            terms = jnp.stack([jnp.ones_like(likelihood), *(-jnp.log(each) for each in predictions)])
            return sums + jnp.matmul(terms * (is_token / likelihood), joint, precision="highest")

        return block.fold(visit, jnp.zeros((1, 4, len(topic_counts))))

    factors = per_count(theta, table, topic_counts, vocabulary)
    return devices.spread(on_device, (SPLIT, *[WHOLE] * 4))(block, table, topic_counts, factors, frequencies)
