"""Training on the devices: count a block's tokens into topics, then update Φ from the counts."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from engine.em import devices
from engine.em.blocks import Block, Tile
from engine.em.devices import SPLIT, WHOLE
from engine.em.estep import MAX_LIFT, Table, e_step, make_table
from engine.em.guidance import Regularizer, add_terms, topic_weights
from engine.em.model import TINY
from engine.em.options import Context


class Parameters(NamedTuple):
    """What training carries from update to update, padded, with the words split over the devices."""

    phi: Any
    topic_counts: Any
    running: Any = None  # n_wt, kept only by online EM


class Counts(NamedTuple):
    """Each device's own sums, stacked along the first axis."""

    words: Array  # n_wt
    log_likelihood: Array
    topics: Array | None  # n_t, kept apart only where tokens are weighted in n_wt


class Workspace(NamedTuple):
    """The large arrays of an E-step. Each update writes the next ones over them."""

    table: Table
    emphasis: Array | None  # semantic homogeneity: token i counts 1 + Σ_t p_ti · emphasis_t
    counts: Counts


class Constants(NamedTuple):
    """What stays the same through training."""

    words: int
    topics: int
    regularizers: tuple[Regularizer, ...]
    background: Any
    remembered: Array | None  # n_wt of the model that is being continued


@devices.kernel(static_argnames=("context", "score"), donate_argnames="counts")
def count_block(
    counts: Counts,
    block: Block,
    table: Table,
    emphasis: Array | None,
    span_sums: tuple[Array, ...],
    context: Context,
    score: bool,
) -> Counts:
    """Add the block's p_ti to n_wt and, to `score` it, its ln p(w_i|i) to the log-likelihood."""

    def on_device(counts: Counts, block: Block, table: Table, emphasis: Array | None, sums: tuple) -> Counts:
        def visit(counts: Counts, _: Array, tile: Tile) -> Counts:
            p, _, likelihood = e_step(table, tile, sums, context)
            n_wt, log_likelihood, n_t = counts
            if score:
                log_likelihood += jnp.log(jnp.where(likelihood > 0, likelihood, 1)).sum()
            if emphasis is not None and n_t is not None:
                p, n_t = p * (1 + p @ emphasis)[:, None], n_t + p.sum(0)
            rows = n_wt.at[tile.inner(block.reach).words]
            return Counts(
                rows.add(p, mode="promise_in_bounds", wrap_negative_indices=False), log_likelihood, n_t
            )

        return block.fold(visit, counts)

    return devices.spread(on_device, (SPLIT, SPLIT, WHOLE, WHOLE, WHOLE))(
        counts, block, table, emphasis, span_sums
    )


@devices.kernel(static_argnames="context", donate_argnames="spent", keep_unused=True)
def prepare(
    parameters: Parameters, constants: Constants, number: Array, context: Context, spent: Workspace | None
) -> Workspace:
    """The workspace for an E-step of pass `number`, in the memory of the `spent` one."""
    phi, n_t, _ = parameters
    selection, homogeneity, balancing = (
        topic_weights(effect, len(n_t), constants.regularizers, number)
        for effect in ("selection", "homogeneity", "balancing")
    )
    if selection is not None:
        # The largest topic always survives.
        n_t = jnp.maximum(n_t - selection * n_t.sum() / constants.topics, n_t == n_t.max())
    table = make_table(phi, n_t, constants.words, constants.background, context.smoothing)
    gain = table.gain
    if balancing is not None:
        # The E-step raises the gain to the power κ, and Z_t is meant to enter once.
        z = jnp.where(n_t > 0, (gain / constants.topics) ** (balancing / context.sharpening), 0)
        table = table._replace(gain=jnp.minimum(gain * z / (z @ table.topic_shares), MAX_LIFT))
    count = devices.mesh().size
    emphasis = None if homogeneity is None else homogeneity / constants.topics * gain
    counts = Counts(
        jnp.zeros((count * len(phi), len(n_t))),
        jnp.zeros(count),
        None if emphasis is None else jnp.zeros((count, len(n_t))),
    )
    table, emphasis = lax.with_sharding_constraint((table, emphasis), devices.sharding(WHOLE))
    return Workspace(table, emphasis, lax.with_sharding_constraint(counts, devices.sharding(SPLIT)))


@devices.kernel()
def m_step(
    old: Parameters, counts: Counts, constants: Constants, number: Array, scale: Array, step: Array
) -> Parameters:
    """φ_wt = norm_w(n_wt + φ_wt ∂R/∂φ_wt); online, n_wt ← (1 − step) n_wt + step · scale · counts."""
    n_wt = devices.spread(lambda own: lax.psum_scatter(own, devices.AXIS, tiled=True), (SPLIT,))(counts.words)
    n_t = n_wt.sum(0) if counts.topics is None else counts.topics.sum(0)
    if old.running is not None:
        n_wt, n_t = scale * n_wt, scale * n_t
    if constants.remembered is not None:
        n_wt, n_t = n_wt + constants.remembered, n_t + constants.remembered.sum(0)
    if old.running is not None:
        n_wt, n_t = (1 - step) * old.running + step * n_wt, (1 - step) * old.topic_counts + step * n_t
    weights = jnp.maximum(add_terms(n_wt, old.phi, constants.regularizers, number), 0)
    totals = weights.sum(0)
    # A topic with no word left is dead: it keeps its last words, and gets no more tokens.
    dead = totals <= TINY
    phi = lax.with_sharding_constraint(
        jnp.where(dead, old.phi, weights * (1 / totals)), devices.sharding(SPLIT)
    )
    n_t = jnp.where(jnp.isfinite(totals), n_t * ~dead, jnp.nan)
    n_t = lax.with_sharding_constraint(n_t, devices.sharding(WHOLE))
    return Parameters(phi, n_t, None if old.running is None else n_wt)


@jax.jit
def distance(old: Parameters, new: Parameters) -> Array:
    """The share of Φ's mass that moved, with topics weighted by their size."""
    return abs(new.phi - old.phi).sum(0) @ new.topic_counts / new.topic_counts.sum() / 2
