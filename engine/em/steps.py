"""Training on the devices: count a block's tokens into topics, then update Φ from the counts."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from engine.em import devices
from engine.em.blocks import Block, Tile
from engine.em.devices import SPLIT, WHOLE
from engine.em.estep import UNCHECKED, e_step, flattened
from engine.em.guidance import add_terms
from engine.em.model import TINY
from engine.em.options import Context
from engine.em.shortlist import least_tokens, shortlist_of
from engine.em.workspace import Constants, Counts, Lookup, Parameters, Workspace, workspace_for


class Step(NamedTuple):
    """One update of Φ. Online, n_wt ← (1 − size) n_wt + size · scale · counts."""

    number: Any  # of its pass
    upcoming: int  # the pass of the next update
    scale: float = 1.0
    size: float = 1.0


@devices.kernel(static_argnames=("context", "score"), donate_argnames="counts")
def count_block(
    counts: Counts,
    block: Block,
    lookup: Lookup,
    span_sums: tuple[Array, ...],
    context: Context,
    score: bool,
) -> Counts:
    """Add the block's p_ti to n_wt and, to `score` it, its ln p(w_i|i) to the log-likelihood."""

    def on_device(counts: Counts, block: Block, lookup: Lookup, sums: tuple) -> Counts:
        table, emphasis, votes = lookup
        shortlist = None if votes is None else shortlist_of(block, votes, table)

        def visit(counts: Counts, _: Array, tile: Tile) -> Counts:
            p, theta, likelihood = e_step(
                table, tile.inner(block.reach - context.reach), sums, context, shortlist
            )
            (n_wt, log_likelihood, n_t), tile = counts, tile.inner(block.reach)
            if score:
                # A context consists of the topics in play.
                likelihood /= 1 if shortlist is None else theta.sum(1)
                log_likelihood += jnp.log(jnp.where(likelihood > 0, likelihood, 1)).sum()
            if emphasis is not None and n_t is not None:
                p, n_t = p * (1 + p @ emphasis)[:, None], n_t + p.sum(0)
            if shortlist is None:
                return Counts(n_wt.at[tile.words].add(p, **UNCHECKED), log_likelihood, n_t)
            cells = n_wt.ravel().at[shortlist.cells(tile, n_wt.shape[1])]
            return Counts(cells.add(flattened(p), **UNCHECKED).reshape(n_wt.shape), log_likelihood, n_t)

        return block.fold(visit, counts)

    return devices.spread(on_device, (SPLIT, SPLIT, WHOLE, WHOLE))(counts, block, lookup, span_sums)


@devices.kernel(static_argnames="context", donate_argnames="spent", keep_unused=True)
def update_model(
    old: Parameters, spent: Workspace, constants: Constants, step: Step, context: Context
) -> tuple[Parameters, Workspace]:
    """The M-step and the next workspace. As one program, it can work in the memory of the `spent` one."""
    shortlisted = spent.lookup.votes is not None
    least = least_tokens(constants.words, context) if shortlisted else None
    new = lax.optimization_barrier(m_step(old, spent.counts, constants, step, least))
    return new, workspace_for(new, constants, step.upcoming, context, shortlisted)


def m_step(
    old: Parameters, counts: Counts, constants: Constants, step: Step, least: float | None
) -> Parameters:
    """φ_wt = norm_w(n_wt + φ_wt ∂R/∂φ_wt). A topic keeps old tokens rather than shrink below `least`."""
    n_wt = devices.spread(lambda own: lax.psum_scatter(own, devices.AXIS, tiled=True), (SPLIT,))(counts.words)
    n_t = n_wt.sum(0) if counts.topics is None else counts.topics.sum(0)
    if old.running is not None:
        n_wt, n_t = step.scale * n_wt, step.scale * n_t
    if constants.remembered is not None:
        n_wt, n_t = n_wt + constants.remembered, n_t + constants.remembered.sum(0)
    if old.running is not None:
        n_wt = (1 - step.size) * old.running + step.size * n_wt
        n_t = (1 - step.size) * old.topic_counts + step.size * n_t
    weights = jnp.maximum(add_terms(n_wt, old.phi, constants.regularizers, step.number), 0)
    if least is not None:
        kept = jnp.maximum(jnp.minimum(old.topic_counts, least) - n_t, 0)
        weights, n_t = weights + kept * old.phi, (n_t + kept) * (n_t.sum() / (n_t + kept).sum())
    # The barrier has Φ written over the weights, which would otherwise be worked out twice.
    weights = lax.optimization_barrier(weights)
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
