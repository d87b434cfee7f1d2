"""What scores mean. A score is p(praise) − p(complaint), so it runs from −1 to 1."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

# A score from −NEUTRAL_BAND to NEUTRAL_BAND is neutral.
NEUTRAL_BAND = 0.25

# A corpus is opinionated if, in a sample of its clauses, this share has a score beyond ±CLEAR_SCORE.
SAMPLE_CLAUSES = 300
CLEAR_SCORE, OPINIONATED_SHARE = 0.5, 0.4


class OpinionCheck(NamedTuple):
    """Whether a corpus holds enough opinions for their sentiment to be worth reading, and why, in words."""

    opinionated: bool
    reason: str


def signs(scores: ArrayLike) -> NDArray[np.int8]:
    """1 for praise, −1 for a complaint and 0 for a neutral score."""
    return np.where(np.abs(scores) > NEUTRAL_BAND, np.sign(scores), 0).astype(np.int8)


def is_opinionated(scores: NDArray[np.float32]) -> OpinionCheck:
    """The verdict on a corpus, from the scores of about `SAMPLE_CLAUSES` of its clauses, drawn at random."""
    clear = int(np.sum(np.abs(scores) > CLEAR_SCORE))
    opinionated = clear > 0 and clear >= OPINIONATED_SHARE * len(scores)
    return OpinionCheck(
        opinionated,
        f"{clear} of {len(scores)} sampled clauses clearly praise or complain, "
        f"and an opinionated corpus has at least {OPINIONATED_SHARE:.0%}.",
    )


def overall(scores: NDArray[np.float32], firsts: NDArray[np.integer]) -> NDArray[np.float32]:
    """Σ s·|s| / Σ |s| over each run of scores, so that neutral clauses do not dilute an opinion."""
    if not len(firsts):
        return scores[:0]
    weights = np.abs(scores) + 1e-6
    return (np.add.reduceat(scores * weights, firsts) / np.add.reduceat(weights, firsts)).astype(np.float32)
