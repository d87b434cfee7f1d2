"""Whether a topic's top words go together, or fall into two groups that keep apart.

The lift of two words is how many times more often they meet than they would by chance.
"""

from typing import NamedTuple, Self

import numpy as np

from engine.means import Floats, Integers

GROUP = 5
# With fewer meetings to expect than this, their absence proves nothing.
LEAST_MEETINGS = 40
# The least lift inside a group that holds together, and the most between two that keep apart.
TOGETHER, APART = 1.5, 0.75


class Meetings(NamedTuple):
    """How often each two words share a window, and how often they would by chance."""

    observed: Floats
    expected: Floats

    @classmethod
    def of(cls, shares: Floats, pairs: int) -> Self:
        """From term-pair frequencies. No word meets itself."""
        others = pairs * (1 - np.eye(len(shares)))
        return cls(shares * others, np.outer(shares.diagonal(), shares.diagonal()) * others)

    @property
    def log_lifts(self) -> Floats:
        return np.log((self.observed + 1) / (self.expected + 1))


class WordGroups(NamedTuple):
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
        apart = self.observed < self.expected * min(APART, self.within / contrast)
        return apart and self.within > TOGETHER and self.expected * self.within >= LEAST_MEETINGS


def cohesion(meetings: Meetings) -> float:
    """The mean of the lifts; NaN where the words are too rare to tell.

    Synonyms seldom share a short text, so a geometric mean would count "bag, luggage" against a topic.
    """
    size = len(meetings.expected)
    if meetings.expected.sum() < max(2 * LEAST_MEETINGS, size**2):
        return np.nan
    return float((np.exp(meetings.log_lifts).sum() - size) / (size * (size - 1)))


def split(meetings: Meetings) -> WordGroups | None:
    """The words at the two ends of the leading eigenvector of the centred log lifts."""
    lifts, size = meetings.log_lifts, len(meetings.expected)
    if size < 4:
        return None
    centring = np.eye(size) - 1 / size
    filled = lifts + np.eye(size) * lifts.sum() / (size * (size - 1))
    axis = np.linalg.eigh(centring @ filled @ centring).eigenvectors[:, -1]
    order = np.argsort(axis)
    low, high = order[axis[order] < 0][:GROUP], order[axis[order] > 0][-GROUP:]
    if min(len(low), len(high)) < 2:
        return None
    first, second = sorted((np.sort(low), np.sort(high)), key=list)
    within = min(np.median(lifts[group][:, group][group[:, None] < group]) for group in (first, second))
    return WordGroups(first, second, np.exp(within), *(counts[first][:, second].sum() for counts in meetings))
