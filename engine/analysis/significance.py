"""Whether two things about documents go together more than chance would have it."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincc

# How often chance alone may mark anything in an answer: half the 5% promised, as p-values are approximate.
FALSE_ALARMS = 0.025
# Below this share of its sum of squares, a variable's spread is rounding.
ROUNDING = 1e-9


class Moments(NamedTuple):
    """Σ (x − mean)² and Σ (x − mean)³ over `count` documents, for one variable or an array of them."""

    documents: int
    squares: NDArray[np.float64]
    cubes: NDArray[np.float64]

    @classmethod
    def of_powers(cls, documents: int, first: NDArray, second: NDArray, third: NDArray) -> Self:
        """From Σ x, Σ x² and Σ x³."""
        mean = first / max(documents, 1)
        squares = second - mean * first
        cubes = third - 3 * mean * second + 2 * mean**2 * first
        return cls(documents, np.where(squares > ROUNDING * second, squares, 0), cubes)


def p_values(products: NDArray, a: Moments, b: Moments) -> NDArray[np.float64]:
    """How often shuffling b among the documents puts Σ (a − mean)(b − mean) as far from 0 as `products`.

    The sum's variance and skewness under shuffling are known exactly, and its tail is taken from the gamma
    distribution that has them. A normal tail would raise false alarms for small topics and lopsided ratings.
    """
    n = max(a.documents, 3)
    variance = a.squares * b.squares / (n - 1)
    deviation = np.sqrt(np.where(variance > 0, variance, np.inf))
    skewness = n / ((n - 1) * (n - 2)) * a.cubes * b.cubes / deviation**3
    # On the side of the short tail, the gamma distribution is as good as normal, which errs towards caution.
    shape = 4 / np.maximum(skewness * np.sign(products), 0.01) ** 2
    tail = gammaincc(shape, shape + np.abs(products) / deviation * np.sqrt(shape))
    return np.where(variance > 0, np.minimum(2 * tail, 1), 1)


def directions(differences: NDArray, p: NDArray, tests: int | np.integer) -> NDArray[np.int8]:
    """The sign of each difference whose p-value stands Bonferroni's correction for this many tests, or 0."""
    return np.where(p * max(int(tests), 1) < FALSE_ALARMS, np.sign(differences), 0).astype(np.int8)
