"""What faulting or praising each topic does to a number such as a rating, with the other topics held fixed.

value = base + Σ_t complaint_t · [the document faults t] + Σ_t praise_t · [it praises t] + error, by least
squares. So an effect is the difference from a document that says the same of all else, and neither of this.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import stdtrit

from engine.analysis.impact import BORROWED_DOCUMENTS, CONFIDENCE
from engine.means import Floats
from engine.tagging.mentions import MentionedTopics

# Opinions that only occur together cannot be told apart. A ridge as weak as this share of one document still
# gives them an answer, and their intervals allow for effects of about this many standard deviations.
RIDGE, PLAUSIBLE_EFFECT = 0.01, 2
VALUES_AT_ONCE = 1 << 21


class Effects(NamedTuple):
    """Arrays by topic; NaN where fewer than two documents have the opinion."""

    documents: NDArray[np.int64]
    effects: Floats
    lows: Floats
    highs: Floats


def opinion_effects(mentioned: MentionedTopics, values: Floats, topics: int) -> tuple[Effects, Effects]:
    """The effects of complaints, and those of praise. The documents of `mentioned` index the values."""
    faults, praises = mentioned.saying("negative"), mentioned.saying("positive")
    rows = np.append(faults.documents, praises.documents)
    columns = np.append(faults.topics, topics + praises.topics)
    opinions = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(values), 2 * topics))
    counts = np.bincount(columns, minlength=2 * topics)
    effects, margins = np.full((2, 2 * topics), np.nan)
    if len(held := np.flatnonzero(counts)):
        effects[held], margins[held] = _regress(opinions[:, held], values)
    effects[counts < 2] = np.nan
    columns_of_all = np.split(np.array([effects, effects - margins, effects + margins]), 2, axis=1)
    complaint, praise = (
        Effects(own, *rest) for own, rest in zip(np.split(counts, 2), columns_of_all, strict=True)
    )
    return complaint, praise


def _regress(opinions: sparse.csr_array, values: Floats) -> tuple[Floats, Floats]:
    """Each column's coefficient, and half of its interval.

    Ratings scatter more round some opinions than others, so each document's own error counts (HC3). A few
    equal ratings would then give false certainty, so a column's variance also takes in that of all documents.
    """
    design = sparse.hstack([opinions, np.ones((len(values), 1))], format="csr")
    # Large values would drown their differences in rounding.
    centred, counts = values - values.mean(), opinions.sum(0)
    ridge = np.append(np.full(len(counts), RIDGE), 0)
    inverse = np.linalg.inv((design.T @ design).toarray() + np.diag(ridge))
    coefficients = inverse @ (design.T @ centred)
    leverage = _leverage(design, inverse)
    errors = centred - design @ coefficients
    squares = (errors / np.maximum(1 - leverage, RIDGE)) ** 2

    def variances(error_squares: Floats) -> Floats:
        return ((design.T @ (design * error_squares[:, None]) @ inverse) * inverse).sum(0)[:-1]

    freedom = max(len(values) - leverage.sum(), 1)
    pooled = variances(np.full(len(values), errors @ errors / freedom))
    blended = (counts * variances(squares) + BORROWED_DOCUMENTS * pooled) / (counts + BORROWED_DOCUMENTS)
    undecided = ((ridge[:, None] * inverse) ** 2).sum(0)[:-1] * PLAUSIBLE_EFFECT**2 * centred.var()
    quantile = stdtrit(np.minimum(counts - 1 + BORROWED_DOCUMENTS, freedom), (1 + CONFIDENCE) / 2)
    return coefficients[:-1], quantile * np.sqrt(np.maximum(blended, 0) + undecided)


def _leverage(design: sparse.csr_array, inverse: Floats) -> Floats:
    """How far each document pulls its own prediction."""
    step = max(VALUES_AT_ONCE // len(inverse), 1)
    parts = (design[first : first + step] for first in range(0, design.shape[0], step))
    return np.concatenate([(part * (part @ inverse)).sum(1) for part in parts])
