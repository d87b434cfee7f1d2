"""A head: a small network from a clause's vector to complaint, neutral or praise.

It has a hidden layer, because no linear rule tells "the talks failed", which is news, from "my login failed".
"""

from math import prod
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from engine.means import Floats, Integers

SIGNS = np.array([-1, 0, 1])
HIDDEN_UNITS = 32
# The loss is the examples' summed cross-entropy + PENALTY · ‖weights‖² / 2, on standardised vectors.
PENALTY = 50
STARTING_SPREAD, MOST_STEPS = 0.03, 300


class Head(NamedTuple):
    """p = softmax(relu(vector · hidden_weights + hidden_bias) · weights + bias), over `SIGNS`."""

    hidden_weights: Floats
    hidden_bias: Floats
    weights: Floats
    bias: Floats

    @staticmethod
    def shapes(size: int) -> list[tuple[int, ...]]:
        """Those of its arrays, for vectors of this size."""
        return [(size, HIDDEN_UNITS), (HIDDEN_UNITS,), (HIDDEN_UNITS, len(SIGNS)), (len(SIGNS),)]

    def scores(self, vectors: Floats) -> NDArray[np.float32]:
        """p(praise) − p(complaint) for each vector."""
        # In float32, the rounding of a row's product would depend on the size of its batch.
        logits = self._hidden(vectors.astype(np.float64)) @ self.weights + self.bias
        return (softmax(logits, axis=1) @ SIGNS).astype(np.float32)

    @classmethod
    def fitted(cls, vectors: Floats, signs: Integers) -> Self:
        """The head for these examples, each with its sign."""
        mean, spread = vectors.mean(0, np.float64), vectors.std(0, np.float64) + 1e-6
        standard, truth = (vectors - mean) / spread, signs[:, None] == SIGNS
        shapes = cls.shapes(len(mean))
        ends = np.cumsum([*map(prod, shapes)])

        def unpacked(parameters: Floats) -> Head:
            return Head(*map(np.reshape, np.split(parameters, ends[:-1]), shapes))

        head = unpacked(
            minimize(
                lambda parameters: unpacked(parameters)._loss_and_gradient(standard, truth),
                np.random.default_rng(0).normal(0, STARTING_SPREAD, ends[-1]),
                jac=True,
                method="L-BFGS-B",
                options={"maxiter": MOST_STEPS},
            ).x
        )
        # The first layer takes in the standardisation.
        first = head.hidden_weights / spread[:, None]
        head = head._replace(hidden_weights=first, hidden_bias=head.hidden_bias - mean @ first)
        return cls(*(array.astype(np.float32) for array in head))

    def _hidden(self, vectors: Floats) -> Floats:
        return np.maximum(vectors @ self.hidden_weights + self.hidden_bias, 0)

    def _loss_and_gradient(self, vectors: Floats, truth: NDArray[np.bool_]) -> tuple[float, Floats]:
        hidden = self._hidden(vectors)
        log_p = log_softmax(hidden @ self.weights + self.bias, axis=1)
        loss = PENALTY * (np.sum(self.hidden_weights**2) + np.sum(self.weights**2)) / 2 - log_p[truth].sum()
        errors = np.exp(log_p) - truth
        hidden_errors = errors @ self.weights.T * (hidden > 0)
        gradient = Head(
            vectors.T @ hidden_errors + PENALTY * self.hidden_weights,
            hidden_errors.sum(0),
            hidden.T @ errors + PENALTY * self.weights,
            errors.sum(0),
        )
        return loss, np.concatenate(gradient, axis=None)
