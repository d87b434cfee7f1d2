"""A head: a logistic regression from a clause's vector to complaint, neutral or praise."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from engine.means import Floats, Integers

SIGNS = np.array([-1, 0, 1])
# The loss is the examples' summed cross-entropy + PENALTY · ‖weights‖² / 2, on standardised vectors.
PENALTY = 70


class Head(NamedTuple):
    """`weights` has a row for each dimension of the vectors, and a column for each of `SIGNS`."""

    weights: NDArray[np.float32]
    bias: NDArray[np.float32]

    def scores(self, vectors: Floats) -> NDArray[np.float32]:
        """p(praise) − p(complaint) for each vector."""
        # In float32, the rounding of a row's product would depend on the size of its batch.
        logits = vectors.astype(np.float64) @ self.weights + self.bias
        return (softmax(logits, axis=1) @ SIGNS).astype(np.float32)

    @classmethod
    def fitted(cls, vectors: Floats, signs: Integers) -> Self:
        """The head for these examples, each with its sign."""
        mean, spread = vectors.mean(0, np.float64), vectors.std(0, np.float64) + 1e-6
        standard, truth = (vectors - mean) / spread, signs[:, None] == SIGNS

        def unpacked(parameters: Floats) -> tuple[Floats, Floats]:
            rows = parameters.reshape(-1, len(SIGNS))
            return rows[:-1], rows[-1]

        def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
            weights, bias = unpacked(parameters)
            log_p = log_softmax(standard @ weights + bias, axis=1)
            errors = np.exp(log_p) - truth
            gradient = np.vstack([standard.T @ errors + PENALTY * weights, errors.sum(0)])
            return PENALTY * np.sum(weights**2) / 2 - log_p[truth].sum(), gradient.ravel()

        start = np.zeros((len(mean) + 1) * len(SIGNS))
        weights, bias = unpacked(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x)
        weights = weights / spread[:, None]
        return cls(weights.astype(np.float32), (bias - mean @ weights).astype(np.float32))
