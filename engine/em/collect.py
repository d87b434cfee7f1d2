"""Running the E-step over a batch and keeping what it says of each token and each span."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from engine.em import devices
from engine.em.blocks import Block, BlockBatch, BlockSpan, Tile
from engine.em.devices import SPLIT, WHOLE
from engine.em.estep import Posterior, Table, e_step
from engine.em.options import Context
from engine.em.ranks import largest

THETA_FLOOR = 1e-6
MANTISSA_BITS = 23


class Wanted(NamedTuple):
    """What to keep besides the sum of p_ti over each span."""

    top: int = 0  # each token's likeliest topics and their p_ti
    dense: bool = False  # each token's whole p_ti and θ_ti
    logs: bool = False  # the sum of ln θ_ti over each span

    def read(self, posterior: Posterior) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
        """The arrays by token, and what each token adds to each of its span's sums."""
        p, theta, _ = posterior
        per_token = (p, theta) if self.dense else likeliest(p, self.top) if self.top else ()
        return per_token, (p, logarithm(theta + THETA_FLOOR)) if self.logs else (p,)


def logarithm(values: Array) -> Array:
    """ln x within 2e-6 for positive floats, four times as fast as `jnp.log`, which must allow for any.

    x = 2^e · m with m between √½ and √2, and ln m = 2 (z + z³/3 + z⁵/5 + …) for z = (m − 1)/(m + 1).
    """
    bits = lax.bitcast_convert_type(values, jnp.int32)
    exponent = (bits - np.float32(0.5**0.5).view(np.int32)) >> MANTISSA_BITS
    mantissa = lax.bitcast_convert_type(bits - (exponent << MANTISSA_BITS), jnp.float32)
    z = (mantissa - 1) / (mantissa + 1)
    return exponent * np.log(2) + z * (2 + z * z * (2 / 3 + z * z * (2 / 5)))


def likeliest(p: Array, top: int) -> tuple[Array, Array]:
    """Each token's `top` topics and their p_ti."""
    topics, p = largest(p, top)
    return topics.astype(jnp.uint16), p


@devices.kernel(static_argnames=("context", "wanted", "slots"))
def collect_block(
    block: Block, table: Table, span_sums: tuple[Array, ...], context: Context, wanted: Wanted, slots: int
) -> tuple[tuple[Array, ...], Array]:
    """Arrays by device and token, and partial sums by device, span and kind."""

    def on_device(block: Block, table: Table, span_sums: tuple[Array, ...]) -> tuple:
        def visit(kept: tuple, position: Array, tile: Tile) -> tuple:
            per_token, per_span = wanted.read(e_step(table, tile, span_sums, context))
            (arrays, sums), spans = kept, tile.inner(block.reach).spans
            for kind, terms in enumerate(per_span):
                sums = sums.at[0, spans, kind].add(terms, mode="drop")
            arrays = jax.tree.map(
                lambda a, b: lax.dynamic_update_slice(a, b[None], (0, position, 0)), arrays, per_token
            )
            return arrays, sums

        row = jax.ShapeDtypeStruct((1, len(table.gain)), jnp.float32)
        per_token, per_span = jax.eval_shape(wanted.read, Posterior(row, row, row))  # type: ignore[arg-type]
        empty = tuple(jnp.zeros((1, block.strip, like.shape[1]), like.dtype) for like in per_token)
        return block.fold(visit, (empty, jnp.zeros((1, slots, len(per_span), len(table.gain)))))

    return devices.spread(on_device, (SPLIT, WHOLE, WHOLE))(block, table, span_sums)


def collect(
    batch: BlockBatch,
    table: Table,
    context: Context,
    wanted: Wanted,
    span_sums: tuple[Array, ...] | None = None,
) -> Iterator[tuple[BlockSpan, list[np.ndarray], np.ndarray]]:
    """For each piece: the arrays by token, and its part of the sums, kind × span × topic."""
    if span_sums is None:
        span_sums = whole_span_sums(batch, table, context)
    for piece in batch.pieces:
        per_token, per_span = collect_block(piece.block, table, span_sums, context, wanted, batch.slots)
        sums = reduce(np.add, devices.first_rows(per_span, len(batch.span_starts)))
        yield piece, [piece.gather(array) for array in per_token], sums.swapaxes(0, 1)


def whole_span_sums(batch: BlockBatch, table: Table, context: Context) -> tuple[Array, ...]:
    """What `e_step` needs for a whole-document context; a window needs nothing."""
    levels: tuple[Array, ...] = ()
    while context.whole_document and batch.pieces and len(levels) < context.depth:
        sums = np.sum([sums[0] for _, _, sums in collect(batch, table, context, Wanted(), levels)], axis=0)
        levels += (devices.put(devices.pad(sums, (batch.slots, sums.shape[1]))),)
    return levels
