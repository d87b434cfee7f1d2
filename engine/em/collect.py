"""Running the E-step over a batch and keeping what it says of each token and each span."""

from collections.abc import Iterator
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from engine.em import devices
from engine.em.blocks import Batch, Block, Piece, Tile
from engine.em.devices import SPLIT, WHOLE
from engine.em.estep import Posterior, Table, e_step
from engine.em.options import Context
from engine.em.ranks import largest

THETA_FLOOR = 1e-6


class Wanted(NamedTuple):
    """What to keep besides the sum of p_ti over each span."""

    top: int = 0  # each token's likeliest topics and their p_ti
    dense: bool = False  # each token's whole p_ti and θ_ti
    logs: bool = False  # the sum of ln θ_ti over each span

    def read(self, posterior: Posterior) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
        p, theta, _ = posterior
        per_token = (p, theta) if self.dense else likeliest(p, self.top) if self.top else ()
        return per_token, (p, jnp.log(theta + THETA_FLOOR)) if self.logs else (p,)


def likeliest(p: Array, top: int) -> tuple[Array, Array]:
    """Each token's `top` topics and their p_ti."""
    topics, p = largest(p, top)
    return topics.astype(jnp.uint16), p


@devices.kernel(static_argnames=("context", "wanted", "slots"))
def collect_block(
    block: Block, table: Table, span_sums: tuple[Array, ...], context: Context, wanted: Wanted, slots: int
) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    """Arrays by device and token, and partial sums by device and span."""

    def on_device(block: Block, table: Table, span_sums: tuple[Array, ...]) -> tuple:
        def visit(kept: tuple, position: Array, tile: Tile) -> tuple:
            per_token, per_span = wanted.read(e_step(table, tile, span_sums, context))
            spans = tile.inner(block.reach).spans
            return (
                jax.tree.map(
                    lambda a, b: lax.dynamic_update_slice(a, b[None], (0, position, 0)), kept[0], per_token
                ),
                jax.tree.map(lambda a, b: a.at[0, spans].add(b, mode="drop"), kept[1], per_span),
            )

        row = jax.ShapeDtypeStruct((1, len(table.gain)), jnp.float32)
        shapes = jax.eval_shape(wanted.read, Posterior(row, row, row))  # type: ignore[arg-type]
        empty = tuple(
            tuple(jnp.zeros((1, count, like.shape[1]), like.dtype) for like in group)
            for group, count in zip(shapes, (block.strip, slots), strict=True)
        )
        return block.fold(visit, empty)

    return devices.spread(on_device, (SPLIT, WHOLE, WHOLE))(block, table, span_sums)


def collect(
    batch: Batch, table: Table, context: Context, wanted: Wanted, span_sums: tuple[Array, ...] | None = None
) -> Iterator[tuple[Piece, list[np.ndarray], np.ndarray]]:
    """For each piece: the arrays by token, and its part of the sums, kind × span × topic."""
    if span_sums is None:
        span_sums = whole_span_sums(batch, table, context)
    for piece in batch.pieces:
        per_token, per_span = collect_block(piece.block, table, span_sums, context, wanted, batch.slots)
        sums = np.array([np.asarray(part)[:, : len(batch.span_starts)].sum(0) for part in per_span])
        yield piece, [piece.gather(array) for array in per_token], sums


def whole_span_sums(batch: Batch, table: Table, context: Context) -> tuple[Array, ...]:
    """What `e_step` needs for a whole-document context; a window needs nothing."""
    levels: tuple[Array, ...] = ()
    while context.whole_document and batch.pieces and len(levels) < context.depth:
        sums = np.sum([sums[0] for _, _, sums in collect(batch, table, context, Wanted(), levels)], axis=0)
        levels += (devices.put(devices.pad(sums, (batch.slots, sums.shape[1]))),)
    return levels
