"""The largest values of each row."""

import jax.numpy as jnp
from jax import Array, lax

from engine.em import devices


def largest(values: Array, count: int) -> tuple[Array, Array]:
    """The columns of each row's `count` largest values, largest first, and those values; none is negative.

    Rounds of max are several times faster than `lax.top_k`. The last bits of each float are replaced by its
    column's number, so one max finds both.
    """
    mask = devices.power_of_two(values.shape[1]) - 1
    bits = lax.bitcast_convert_type(values + 1e-30, jnp.int32) & ~mask | mask - jnp.arange(values.shape[1])
    keys = lax.optimization_barrier(lax.bitcast_convert_type(bits, jnp.float32))
    found = [keys.max(1)]
    while len(found) < count:
        found.append(jnp.where(keys < found[-1][:, None], keys, 0).max(1))
    columns = mask - (lax.bitcast_convert_type(jnp.stack(found, 1), jnp.int32) & mask)
    return columns, jnp.take_along_axis(values, columns, 1, mode="promise_in_bounds")
