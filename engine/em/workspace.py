"""What training keeps on the devices: the parameters, what an E-step reads of them, and what it counts."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from engine.em import devices
from engine.em.devices import SPLIT, WHOLE
from engine.em.estep import MAX_LIFT, Table, gain_of, word_rows
from engine.em.guidance import Regularizer, topic_weights
from engine.em.options import Context
from engine.em.shortlist import votes_of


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


class Counts(NamedTuple):
    """Each device's own sums, stacked along the first axis."""

    words: Array  # n_wt
    log_likelihood: Array
    topics: Array | None  # n_t, kept apart only where tokens are weighted in n_wt


class Workspace(NamedTuple):
    """The large arrays of an E-step. Each update writes the next ones over them."""

    lookup: Lookup
    counts: Counts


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
    counts = Counts(
        jnp.full((count * len(phi), len(n_t)), zero),
        jnp.full(count, zero),
        None if emphasis is None else jnp.full((count, len(n_t)), zero),
    )
    return Workspace(lookup, lax.with_sharding_constraint(counts, devices.sharding(SPLIT)))


first_workspace = devices.kernel(static_argnames=("context", "shortlisted"))(workspace_for)
