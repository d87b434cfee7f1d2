"""The built-in functions R(Φ), which training differentiates and raises."""

import jax.numpy as jnp
from jax import Array


def smoothing(phi: Array, beta: Array | float = 1.0) -> Array:
    """Σ β_wt ln φ_wt."""
    return jnp.sum(beta * jnp.log(phi))


def sparsing(phi: Array) -> Array:
    """−Σ ln φ_wt."""
    return -smoothing(phi)


def decorrelation(phi: Array) -> Array:
    """−Σ_{t<s} Σ_w φ_wt φ_ws."""
    return -jnp.sum(phi.sum(1) ** 2 - (phi**2).sum(1)) / 2


def avoidance(phi: Array, bad: Array) -> Array:
    """−Σ_t Σ_s (Σ_w φ_wt b_ws)²: the square makes a topic flee the bad topic that it resembles."""
    return -jnp.sum((phi.T @ bad) ** 2)
