"""The attention window: Σ_j α_ij x_j with exponential weights, at a cost that grows as log C."""

import jax.numpy as jnp
from jax import Array, lax

from engine.em.options import Context

RADIX = 4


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
        return jnp.where(inside, jnp.float32(scale * decay**offset), 0)[:, None] * rows(array, offset, count)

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
