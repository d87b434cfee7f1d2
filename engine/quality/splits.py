"""Whether a topic's top words go together, or fall into two groups that keep apart.

The lift of two words is how many times more often they meet than they would by chance.
"""

from typing import NamedTuple

import numpy as np

from engine.quality.cooccurrence import Concordance, near_pairs
from engine.quality.means import Floats, Integers, defined_mean

GROUP = 5
# With fewer meetings to expect than this, their absence proves nothing.
LEAST_MEETINGS = 40


class Meetings(NamedTuple):
    """How often each two words share a window, and how often they would by chance."""

    observed: Floats
    expected: Floats

    @property
    def log_lifts(self) -> Floats:
        """Smoothed, and NaN for a word with itself."""
        lifts = np.log((self.observed + 1) / (self.expected + 1))
        np.fill_diagonal(lifts, np.nan)
        return lifts


class Split(NamedTuple):
    """Two groups of words, as places among the top words."""

    first: Integers
    second: Integers
    within: float
    """The median lift inside the looser group."""
    observed: float
    expected: float
    """The meetings between the groups."""

    def is_clear(self, contrast: float) -> bool:
        """Whether each group holds together, while the two meet below chance and `contrast` times less."""
        apart = self.observed < self.expected * min(1, self.within / contrast)
        return apart and self.within > 1.5 and self.expected * self.within >= LEAST_MEETINGS


def count_meetings(concordance: Concordance, words: Integers, window: int) -> Meetings:
    positions, documents, ranks = concordance.find(words)
    left, right = near_pairs(positions, documents, window)
    size, lengths = len(words), concordance.corpus.lengths
    met = np.bincount(ranks[left] * size + ranks[right], minlength=size**2).reshape(size, size)
    reach = np.clip(lengths - 1, 0, window - 1)
    ordered_pairs = reach @ (2 * lengths - reach - 1)
    shares = np.bincount(ranks, minlength=size) / max(lengths.sum(), 1)
    return Meetings(met + met.T, np.outer(shares, shares) * ordered_pairs)


def cohesion(meetings: Meetings) -> float:
    """The geometric mean of the lifts; NaN where the words are too rare to tell."""
    enough = np.triu(meetings.expected, 1).sum() >= max(LEAST_MEETINGS, meetings.expected.size / 2)
    return float(np.exp(defined_mean(meetings.log_lifts))) if enough else np.nan


def split(meetings: Meetings) -> Split | None:
    """The words at the two ends of the leading eigenvector of the centred log lifts."""
    lifts = meetings.log_lifts
    if len(lifts) < 4:
        return None
    centred = np.nan_to_num(lifts - defined_mean(lifts))
    centred -= centred.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    axis = np.linalg.eigh(centred).eigenvectors[:, -1]
    order = np.argsort(axis)
    low, high = order[axis[order] < 0][:GROUP], order[axis[order] > 0][-GROUP:]
    if min(len(low), len(high)) < 2:
        return None
    first, second = sorted((np.sort(low), np.sort(high)), key=list)
    within = min(np.exp(np.nanmedian(lifts[np.ix_(group, group)])) for group in (first, second))
    return Split(first, second, within, *(counts[np.ix_(first, second)].sum() for counts in meetings))
