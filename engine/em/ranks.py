"""The largest values of each row."""

from functools import reduce

import jax.numpy as jnp
from jax import Array, lax

from engine.em import devices

SLICES = 8


def largest(values: Array, count: int) -> tuple[Array, Array]:
    """The columns of each row's `count` largest values, largest first, and those values. None is negative.

    Rounds of max are several times faster than `lax.top_k`. Read as integers, such floats keep their order;
    the last bits of each are replaced by its column's number, so one max finds both.
    """
    mask = devices.power_of_two(values.shape[1]) - 1
    keys = lax.bitcast_convert_type(abs(values), jnp.int32) & ~mask | mask - jnp.arange(values.shape[1])
    keys = lax.optimization_barrier(keys)
    found = [row_maxima(keys)]
    while len(found) < count:
        found.append(row_maxima(jnp.where(keys < found[-1][:, None], keys, 0)))
    columns = mask - (jnp.stack(found, 1) & mask)
    return columns, jnp.take_along_axis(values, columns, 1, mode="promise_in_bounds")


def row_maxima(rows: Array) -> Array:
    """By way of the maximum of a few slices, which XLA does in one sweep with what makes the rows."""
    width = rows.shape[1]
    size = devices.round_up(width, 16 * SLICES) // SLICES
    slices = (rows[:, start : start + size] for start in (*range(0, width - size, size), width - size))
    return lax.optimization_barrier(reduce(jnp.maximum, slices).max(1))
