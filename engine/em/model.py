"""What training produces and tagging needs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.em.options import Context


@dataclass(frozen=True)
class Model:
    """φ_wt = p(w|t), W × T; n_t, the tokens in each topic; and the context that they were trained with.

    A topic that died in training has n_t = 0 and keeps a valid column of Φ.
    """

    phi: NDArray[np.float32]
    topic_counts: NDArray[np.float32]
    context: Context
    background: tuple[int, ...] = ()
