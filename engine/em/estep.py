"""The E-step: the topics of each token of a tile. Training and tagging, on any device, run this one."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from engine.em.blocks import Tile
from engine.em.model import TINY, topics_of_words
from engine.em.options import Context
from engine.em.window import attend, full_weight

# With κ ≤ 4, no power of a lift up to this overflows.
MAX_LIFT = 1e7


class Table(NamedTuple):
    """A model as the E-step reads it. Since φ_wt = F_tw · p(w)/p(t), one gather serves both F and Φ."""

    topics_of_words: Array  # F_tw = p(t|w), W × T
    word_shares: Array  # p(w)
    topic_shares: Array  # p(t)
    gain: Array  # 1/p(t), and 0 for a dead topic
    background: Array | None  # 1 for a background topic; None if the model has none


class Posterior(NamedTuple):
    """For each token of a tile. What a caller leaves unused is never computed."""

    p: Array  # p_ti
    theta: Array  # θ_ti
    likelihood: Array  # Σ_t φ_wt θ_ti


def make_table(
    phi: Array, topic_counts: Array, words: Array | int, background: Array | None, smoothing: float
) -> Table:
    """F_tw = norm_t(φ_wt · n_t + smoothing) for the first `words` rows; p(t) for a word with no weight."""
    alive, shares = topic_counts > 0, topic_counts / topic_counts.sum()
    real = (jnp.arange(len(phi)) < words)[:, None]
    table, totals = topics_of_words(phi * real, topic_counts, (smoothing * alive + 1e-20 * shares) * real)
    gain = jnp.where(alive, jnp.minimum(1 / shares, MAX_LIFT), 0)
    return Table(table, totals / totals.sum(), shares, gain, background)


def e_step(table: Table, tile: Tile, span_sums: tuple[Array, ...], context: Context) -> Posterior:
    """p_ti = norm_t(F_{t,w_i} · (θ_ti/p(t))^κ), for the tokens inside the tile's margins.

    A whole-document context reads `span_sums`: for each of its L passes, the sum over each span of
    what that pass attends to.
    """
    own = table.topics_of_words.at[tile.words].get(mode="promise_in_bounds", wrap_negative_indices=False)
    posterior = Posterior(own, own, own[:, 0])
    for level in range(len(span_sums) if context.whole_document else context.depth):
        neighbours = posterior.p
        if context.whole_document:
            total, weight = rest_of_span(neighbours, span_sums[level][tile.spans], context)
        else:
            total = attend(neighbours, tile.spans, context)
            weight = attend(jnp.ones((len(neighbours), 1)), tile.spans, context)
            inner = slice(context.window, -context.window)
            tile, own, neighbours = tile.inner(context.window), own[inner], neighbours[inner]
        posterior = weigh(neighbours if context.reuse_tags else own, total, weight, table, tile, context)
    return posterior


def rest_of_span(values: Array, sums: Array, context: Context) -> tuple[Array, Array]:
    """The sum of a token's context when that is its whole span, and the number of tokens in it."""
    total = sums if context.include_self else jnp.maximum(sums - values, 0)
    weight = total.sum(1, keepdims=True)
    return jnp.where(weight > 0.5, total, 0), jnp.where(weight > 0.5, weight, 0)


def weigh(own: Array, total: Array, weight: Array, table: Table, tile: Tile, context: Context) -> Posterior:
    """Combine a word's own topics with its context's; where they share none, the word's stand."""
    power, prior = context.sharpening, max(context.prior, TINY)
    total, scale = total + prior * table.topic_shares, 1 / (weight + prior)
    # p_ti is the same on any scale, so a window's weights are summed only for those who ask for θ_ti.
    bound = scale if context.whole_document else 1 / (prior + full_weight(context))
    lift = total * (bound * table.gain) + TINY ** (1 / max(power, 1))
    joint = own * sharpen(lift, power, table)
    p = joint * (1 / jnp.maximum(joint.sum(1), 1e-37))[:, None]
    likelihood = (own * lift).sum(1) * (scale / bound)[:, 0] * table.word_shares[tile.words]
    return Posterior(p, total * scale, likelihood)


def sharpen(lift: Array, power: float, table: Table) -> Array:
    """lift^κ. Background topics keep their share of θ: no context favours them, so they would starve."""
    sharp = lift if power == 1 else lift ** (int(power) if power == int(power) else power)
    if table.background is None:
        return sharp
    subjects = table.topic_shares * (1 - table.background) + 1e-9
    growth = (sharp * subjects).sum(1, keepdims=True) / (lift * subjects).sum(1, keepdims=True)
    return jnp.where(table.background > 0, lift * growth, sharp)


def background_mask(topics: Sequence[int], width: int) -> np.ndarray | None:
    return np.isin(np.arange(width), topics).astype(np.float32) if topics else None
