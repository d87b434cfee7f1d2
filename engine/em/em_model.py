"""What training produces and tagging needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.clustering.centres import Centres
from engine.em.options import Context
from engine.em.pins import Pins

TINY = 1e-24


@dataclass(frozen=True)
class EmModel:
    """φ_wt = p(w|t), W × T; n_t, the tokens in each topic; and the context that they were trained with.

    A topic that died in training has n_t = 0 and keeps a valid column of Φ.
    """

    phi: NDArray[np.float32]
    topic_counts: NDArray[np.float32]
    context: Context
    background: tuple[int, ...] = ()
    centres: Centres | None = None  # only with a sentence encoder
    pins: Pins | None = None  # the topics of example texts

    @cached_property
    def word_counts(self) -> NDArray[np.float32]:
        """n_w, the tokens of each word."""
        return self.phi @ self.topic_counts


def topics_of_words(phi: Any, topic_counts: Any, smoothing: Any = 0) -> tuple[Any, Any]:
    """p(t|w) = norm_t(φ_wt · n_t + smoothing) for these rows of Φ, and the sums n_w; in NumPy or in JAX."""
    counts = phi * topic_counts + smoothing
    totals = counts.sum(-1)
    return counts * (1 / (totals + TINY))[..., None], totals
