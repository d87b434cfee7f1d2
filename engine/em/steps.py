"""Training on the devices: the arrays that it keeps, counting a block's tokens, and updating Φ."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from engine.em import devices
from engine.em.blocks import Block, Tile
from engine.em.devices import SPLIT, WHOLE
from engine.em.em_model import TINY
from engine.em.estep import MAX_LIFT, UNCHECKED, Table, e_step, flattened, gain_of, word_rows
from engine.em.guidance import Regularizer, add_terms, topic_weights
from engine.em.options import Context
from engine.em.shortlist import least_tokens, shortlist_of, votes_of


class Parameters(NamedTuple):
    """What training carries from update to update, padded, with the words split over the devices."""

    phi: Any
    topic_counts: Any
    running: Any = None  # n_wt, kept only by online EM


class Constants(NamedTuple):
    """What stays the same through training."""

    words: int
    topics: int
    regularizers: tuple[Regularizer, ...]
    background: Any
    remembered: Array | None  # n_wt of the model that is being continued


class Lookup(NamedTuple):
    """What counting reads of the model, whole on each device."""

    table: Table
    emphasis: Array | None  # semantic homogeneity: token i counts 1 + Σ_t p_ti · emphasis_t
    votes: Array | None  # only where spans get shortlists


class TopicCounts(NamedTuple):
    """Each device's own sums, stacked along the first axis."""

    words: Array  # n_wt
    log_likelihood: Array
    topics: Array | None  # n_t, kept apart only where tokens are weighted in n_wt


class Workspace(NamedTuple):
    """The large arrays of an E-step. Each update writes the next ones over them."""

    lookup: Lookup
    counts: TopicCounts


def workspace_for(
    parameters: Parameters, constants: Constants, number: Any, context: Context, shortlisted: bool
) -> Workspace:
    """The workspace for an E-step of pass `number`."""
    phi, n_t, _ = parameters
    selection, homogeneity, balancing = (
        topic_weights(effect, len(n_t), constants.regularizers, number)
        for effect in ("selection", "homogeneity", "balancing")
    )
    if selection is not None:
        # The largest topic always survives.
        n_t = jnp.maximum(n_t - selection * n_t.sum() / constants.topics, n_t == n_t.max())
    shares, gain = n_t / n_t.sum(), gain_of(n_t)
    emphasis = None if homogeneity is None else homogeneity / constants.topics * gain
    if balancing is not None:
        # The E-step raises the gain to the power κ, and Z_t is meant to enter once.
        z = jnp.where(n_t > 0, (gain / constants.topics) ** (balancing / context.sharpening), 0)
        gain = jnp.minimum(gain * z / (z @ shares), MAX_LIFT)

    def on_device(phi: Array, is_word: Array, n_t: Array, gain: Array) -> tuple:
        def of_words(phi: Array, is_word: Array) -> tuple:
            rows, totals = word_rows(phi, is_word, n_t, context.smoothing)
            return rows, totals, votes_of(phi, totals, n_t, gain) if shortlisted else None

        return devices.by_rows(of_words, phi, is_word)

    is_word = jnp.arange(len(phi)) < constants.words
    rows, totals, votes = devices.spread(on_device, (SPLIT, SPLIT, WHOLE, WHOLE))(phi, is_word, n_t, gain)
    lookup = Lookup(Table(rows, totals / totals.sum(), shares, gain, constants.background), emphasis, votes)
    lookup = lax.with_sharding_constraint(lookup, devices.sharding(WHOLE))
    # Zeros that waited for nothing would be made early, in memory of their own, and then copied.
    zero, count = 0 * jnp.nan_to_num(lookup.table.topics_of_words[0, 0]), devices.mesh().size
    counts = TopicCounts(
        jnp.full((count * len(phi), len(n_t)), zero),
        jnp.full(count, zero),
        None if emphasis is None else jnp.full((count, len(n_t)), zero),
    )
    return Workspace(lookup, lax.with_sharding_constraint(counts, devices.sharding(SPLIT)))


first_workspace = devices.kernel(static_argnames=("context", "shortlisted"))(workspace_for)


class Step(NamedTuple):
    """One update of Φ. Online, n_wt ← (1 − size) n_wt + size · scale · counts."""

    number: Any  # of its pass
    upcoming: int  # the pass of the next update
    scale: float = 1.0
    size: float = 1.0


@devices.kernel(static_argnames=("context", "score"), donate_argnames="counts")
def count_block(
    counts: TopicCounts,
    block: Block,
    lookup: Lookup,
    span_sums: tuple[Array, ...],
    context: Context,
    score: bool,
) -> TopicCounts:
    """Add the block's p_ti to n_wt and, to `score` it, its ln p(w_i|i) to the log-likelihood."""

    def on_device(counts: TopicCounts, block: Block, lookup: Lookup, sums: tuple) -> TopicCounts:
        table, emphasis, votes = lookup
        shortlist = None if votes is None else shortlist_of(block, votes, table)

        def visit(counts: TopicCounts, _: Array, tile: Tile) -> TopicCounts:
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
                return TopicCounts(n_wt.at[tile.words].add(p, **UNCHECKED), log_likelihood, n_t)
            cells = n_wt.ravel().at[shortlist.cells(tile, n_wt.shape[1])]
            return TopicCounts(cells.add(flattened(p), **UNCHECKED).reshape(n_wt.shape), log_likelihood, n_t)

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
    old: Parameters, counts: TopicCounts, constants: Constants, step: Step, least: float | None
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
