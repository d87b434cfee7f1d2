"""What steers training besides the corpus, and how the steps apply a regularizer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from engine.clustering.centres import Centres

Effect = Callable[..., Array] | Literal["selection", "homogeneity", "balancing"]


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Regularizer:
    """An effect on some topics. A function is called as R(Φ[:words, topics], *arguments).

    None for `words` or `topics` means all, padding included, so that other sizes share the compiled program.
    """

    effect: Effect = field(metadata={"static": True})
    words: int | None = field(metadata={"static": True})
    topics: tuple[int, ...] | None = field(metadata={"static": True})
    weight: float
    arguments: tuple[Any, ...] = ()
    relative: bool = field(default=True, metadata={"static": True})
    start: int = 1
    ramp: int = 1
    limit: float | None = None  # the largest share of any count that it may take away

    @property
    def columns(self) -> slice | np.ndarray:
        """Its topics as an index: a slice if they are in a row, since that copies nothing."""
        if self.topics is None:
            return slice(None)
        first, end = self.topics[0], self.topics[0] + len(self.topics)
        return slice(first, end) if self.topics == tuple(range(first, end)) else np.array(self.topics)

    def value(self, phi: Array) -> Array:
        """R of its own part of Φ."""
        assert callable(self.effect)
        return self.effect(phi[: self.words, self.columns], *self.arguments)

    def weight_at(self, number: Array) -> Array:
        """The weight in pass `number`: none before `start`, then rising evenly over `ramp` passes."""
        return self.weight * jnp.clip((number - self.start + 1) / self.ramp, 0, 1)


@dataclass(frozen=True)
class Guidance:
    """What steers training besides the corpus."""

    regularizers: tuple[Regularizer, ...] = ()
    anchors: Mapping[int, np.ndarray] = field(default_factory=dict)  # p(w|t) that these topics start from
    shunned: tuple[np.ndarray, ...] = ()  # p(w|t) that no topic should start from
    background: tuple[int, ...] = ()  # topics for the words that the others have in common
    continued: np.ndarray | None = None  # n_wt of the model that training goes on from
    memory: np.ndarray | float = 1.0  # how much those counts weigh in each M-step, for all topics or for each
    centres: Centres | None = None  # the topics in an encoder's space, which the passes leave as they are


def add_terms(counts: Array, phi: Array, regularizers: Sequence[Regularizer], number: Array) -> Array:
    """n_wt + Σ τ φ_wt ∂R/∂φ_wt; a relative weight scales each topic's term to that share of its n_t."""
    # Off zero, so that φ · ∂(β ln φ)/∂φ is β there too.
    topic_counts, phi = counts.sum(0), jnp.maximum(phi, 1e-18)
    for each in regularizers:
        if callable(each.effect):
            term, scale = phi * jax.grad(each.value)(phi), each.weight_at(number)
            if each.relative:
                scale *= topic_counts / jnp.maximum(abs(term).sum(0), 1e-15)
            counts += term * scale if each.limit is None else jnp.maximum(term * scale, -each.limit * counts)
    return counts


def topic_weights(
    effect: Effect, topics: int, regularizers: Sequence[Regularizer], number: Array
) -> Array | None:
    """The weight of an E-step effect for each topic; None if nothing asks for it: then it is free."""
    weights = [
        jnp.zeros(topics).at[each.columns].set(each.weight_at(number))
        for each in regularizers
        if each.effect == effect
    ]
    return sum(weights[1:], weights[0]) if weights else None
