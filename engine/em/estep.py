"""The E-step: the topics of each token of a tile. Training and tagging, on any device, run this one."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from engine.em.blocks import Tile
from engine.em.em_model import TINY, topics_of_words
from engine.em.options import Context

# With κ ≤ 4, no power of a lift up to this overflows.
MAX_LIFT = 1e7
# The window is summed over runs of 1, 4, 16, … rows, so its cost grows as log C.
RADIX = 4
UNCHECKED: dict[str, Any] = {"mode": "promise_in_bounds", "wrap_negative_indices": False}


class Table(NamedTuple):
    """A model as the E-step reads it. Since φ_wt = F_tw · p(w)/p(t), one gather serves both F and Φ."""

    topics_of_words: Array  # F_tw = p(t|w), W × T
    word_shares: Array  # p(w)
    topic_shares: Array  # p(t)
    gain: Array  # 1/p(t), and 0 for a dead topic
    background: Array | None  # 1 for a background topic; None if the model has none


class Shortlist(NamedTuple):
    """For each span: the topics that its tokens may go to, with a factor of p_ti, p(t) and 1/p(t)."""

    topics: Array
    weights: Array
    topic_shares: Array
    gain: Array

    def of_tokens(self, tile: Tile) -> "Shortlist":
        """A row for each token. Padding gets that of any span, since its word has no weight."""
        return Shortlist(
            *(each.at[tile.spans].get(mode="clip", wrap_negative_indices=False) for each in self)
        )

    def cells(self, tile: Tile, width: int) -> Array:
        """Where each token's topics lie in a W × T array."""
        return cells_of(tile.words, self.of_tokens(tile).topics, width)


class Posterior(NamedTuple):
    """For each token of a tile. What a caller leaves unused is never computed."""

    p: Array  # p_ti
    theta: Array  # θ_ti
    likelihood: Array  # Σ_t φ_wt θ_ti


def word_rows(phi: Array, is_word: Array, topic_counts: Array, smoothing: float) -> tuple[Array, Array]:
    """F_tw = norm_t(φ_wt · n_t + smoothing) and n_w; p(t) for a word with no weight, zeros for padding."""
    floor = smoothing * (topic_counts > 0) + 1e-20 * topic_counts / topic_counts.sum()
    return topics_of_words(phi * is_word[:, None], topic_counts, floor * is_word[:, None])


def gain_of(topic_counts: Array) -> Array:
    return jnp.where(topic_counts > 0, jnp.minimum(topic_counts.sum() / topic_counts, MAX_LIFT), 0)


def make_table(
    phi: Array, topic_counts: Array, words: Array | int, background: Array | None, smoothing: float
) -> Table:
    """The table of the first `words` rows of Φ."""
    rows, totals = word_rows(phi, jnp.arange(len(phi)) < words, topic_counts, smoothing)
    return Table(
        rows, totals / totals.sum(), topic_counts / topic_counts.sum(), gain_of(topic_counts), background
    )


def e_step(
    table: Table,
    tile: Tile,
    span_sums: tuple[Array, ...],
    context: Context,
    shortlist: Shortlist | None = None,
) -> Posterior:
    """p_ti = norm_t(F_{t,w_i} · (θ_ti/p(t))^κ · q_ti), for the tokens inside the tile's margins.

    q is what a sentence encoder makes of the token's clause, and 1 with none.
    A whole-document context reads `span_sums`: for each of its L passes, the sum over each span of
    what that pass attends to. With a `shortlist`, a token's columns are its span's topics in play.
    """
    if shortlist is None:
        own = table.topics_of_words.at[tile.words].get(**UNCHECKED)
    else:
        cells = shortlist.cells(tile, len(table.gain))
        own = lax.optimization_barrier(table.topics_of_words.ravel().at[cells].get(**UNCHECKED))
        own = own.reshape(len(tile.words), -1)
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
        if shortlist is not None:
            _, weights, shares, gain = shortlist.of_tokens(tile)
            tile, table = tile._replace(meaning=weights), table._replace(topic_shares=shares, gain=gain)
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
    if tile.meaning is not None:
        joint *= spare_background(tile.meaning, joint, table)
    p = joint * (1 / jnp.maximum(row_sums(joint), 1e-37))[:, None]
    likelihood = (own * lift).sum(1) * (scale / bound)[:, 0] * table.word_shares[tile.words]
    return Posterior(p, total * scale, likelihood)


def cells_of(rows: Array, columns: Array, width: int) -> Array:
    """The flat indexes of several `columns` in each of these rows."""
    return flattened(rows[:, None] * width + columns)


def flattened(rows: Array) -> Array:
    """`ravel`, but what makes the rows still works on a row at a time, and not on each of its values."""
    return lax.optimization_barrier(rows).ravel()


def row_sums(rows: Array) -> Array:
    """XLA's own sum spends longer on starting each short row than on adding it up."""
    return (
        rows.sum(1)
        if rows.shape[1] >= 16
        else lax.optimization_barrier(reduce(jnp.add, (rows[:, column] for column in range(rows.shape[1]))))
    )


def sharpen(lift: Array, power: float, table: Table) -> Array:
    """lift^κ. Background topics keep their share of θ: no context favours them, so they would starve."""
    sharp = lift if power == 1 else lift ** (int(power) if power == int(power) else power)
    if table.background is None:
        return sharp
    subjects = table.topic_shares * (1 - table.background) + 1e-9
    growth = (sharp * subjects).sum(1, keepdims=True) / (lift * subjects).sum(1, keepdims=True)
    return jnp.where(table.background > 0, lift * growth, sharp)


def spare_background(meaning: Array, joint: Array, table: Table) -> Array:
    """q. No sentence is about a background topic, so there it is the mean q of the token's other topics."""
    if table.background is None:
        return meaning
    subjects = joint * (1 - table.background) + TINY
    mean = (subjects * meaning).sum(1, keepdims=True) / subjects.sum(1, keepdims=True)
    return jnp.where(table.background > 0, mean, meaning)


def background_mask(topics: Sequence[int], width: int) -> np.ndarray | None:
    return np.isin(np.arange(width), topics).astype(np.float32) if topics else None


def attend(values: Array, spans: Array, context: Context) -> Array:
    """The weighted sum of each row's neighbours in its span, on a scale where the row itself weighs 1.

    The `window` rows at each end only serve as neighbours.
    """
    window = context.window
    left, right = sides(context)
    total = one_side(values[:-window], spans[:-window], window, *left, direction=-1)
    total += one_side(values[window:], spans[window:], window, *right, direction=1)
    return total + values[window:-window] if context.include_self else total


def sides(context: Context) -> list[tuple[float, float]]:
    """For the left and the right: a neighbour k places away weighs weight · decay^k."""
    gammas = context.left_gamma or context.gamma, context.right_gamma or context.gamma
    weights = context.balance * gammas[0], (1 - context.balance) * gammas[1]
    return [(2 * weight / sum(weights), 1 - gamma) for weight, gamma in zip(weights, gammas, strict=True)]


def full_weight(context: Context) -> float:
    """The sum of the weights in a window that meets no border."""
    steps = range(1, context.window + 1)
    return context.include_self + sum(weight * decay**k for weight, decay in sides(context) for k in steps)


def one_side(values: Array, spans: Array, window: int, weight: float, decay: float, direction: int) -> Array:
    """weight · Σ decay^k x_{i+k·direction} for k = 1..window, from sums over runs of 1, 4, 16, … rows."""

    def rows(array: Array, offset: int, count: int) -> Array:
        start = offset if direction > 0 else len(array) - count - offset
        return lax.slice_in_dim(array, start, start + count)

    def shifted(array: Array, offset: int, count: int, scale: float = 1.0) -> Array:
        inside = rows(spans, offset, count) == rows(spans, 0, count)
        return jnp.where(inside[:, None], jnp.float32(scale * decay**offset) * rows(array, offset, count), 0)

    runs, length = {1: values}, 1
    while 2 * RADIX * length <= window:
        count = len(runs[length]) - (RADIX - 1) * length
        parts = (shifted(runs[length], part * length, count) for part in range(1, RADIX))
        runs[length * RADIX] = lax.optimization_barrier(sum(parts, rows(runs[length], 0, count)))
        length *= RADIX
    terms, covered = [], 0
    while covered < window:
        length = max(length for length in runs if length <= window - covered)
        terms.append(shifted(runs[length], covered + 1, len(values) - window, weight))
        covered += length
    return sum(terms[1:], terms[0])
