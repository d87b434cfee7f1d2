"""How a number or a category differs between the documents of one topic and the rest.

Each function takes the documents that have a value, and the groups that they are in: one for each topic that
they mention, or the last group if they fit no topic.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from engine.analysis.significance import Moments, directions, p_values
from engine.errors import InputError

CONFIDENCE = 0.95
# A group's variance is estimated as if it had this many more documents, with the spread of all groups.
# Otherwise ten five-star reviews in a row would claim a mean of exactly 5.
BORROWED_DOCUMENTS = 2
MAX_CATEGORIES = 1_000


class Membership(NamedTuple):
    """Document `documents[k]` is in group `groups[k]`, of `group_count` groups."""

    documents: NDArray[np.integer]
    groups: NDArray[np.integer]
    group_count: int

    @classmethod
    def of(
        cls, documents: NDArray[np.integer], topics: NDArray[np.integer], total: int, topic_count: int
    ) -> Self:
        """From the distinct pairs of a document and a topic that it mentions, among `total` documents."""
        others = np.flatnonzero(np.bincount(documents, minlength=total) == 0)
        groups = np.append(topics, np.full(len(others), topic_count))
        return cls(np.append(documents, others), groups, topic_count + 1)


@dataclass(frozen=True)
class GroupMeans:
    """Arrays by group; NaN where a group has too few documents to say.

    `effects` is how far each group moves the overall mean: that mean, less the mean without the group.
    `directions` is 1 or -1 where a group lies above or below the rest by more than chance.
    """

    documents: NDArray[np.int64]
    means: NDArray[np.float64]
    lows: NDArray[np.float64]
    highs: NDArray[np.float64]
    effects: NDArray[np.float64]
    directions: NDArray[np.int8]


@dataclass(frozen=True)
class GroupShares:
    """Arrays [groups, categories]: each category's documents in a group, and their share of the group."""

    documents: NDArray[np.int64]
    shares: NDArray[np.float64]
    lows: NDArray[np.float64]
    highs: NDArray[np.float64]
    directions: NDArray[np.int8]


def compare_means(members: Membership, values: NDArray[np.float64]) -> GroupMeans:
    """Each group's mean, with its interval."""
    groups, total = members.groups, len(values)
    # Values are summed as distances from one of them, or rounding in large ones would pass for an effect.
    origin = values[0] if total else 0.0
    unit = np.abs(values - origin).max(initial=0) or 1.0
    distances = (values - origin) / unit
    overall = distances.mean() if total else 0.0
    centred = distances - overall
    sizes = np.bincount(groups, minlength=members.group_count)
    excess = np.bincount(groups, centred[members.documents], len(sizes))
    means = overall + _ratio(excess, sizes)

    below, above = _margins(groups, distances[members.documents] - means[groups], sizes)
    # No mean lies beyond the ends of the scale.
    ends = distances.min(initial=overall), distances.max(initial=overall)
    lows, highs = np.clip([means - below, means + above], *ends)

    membership = Moments.of_powers(total, sizes, sizes, sizes)
    spread = Moments.of_powers(total, centred.sum(), (centred**2).sum(), (centred**3).sum())
    marks = directions(excess, p_values(excess, membership, spread), np.count_nonzero(sizes > 1))
    is_apart = (lows > overall) | (highs < overall)
    means, lows, highs = origin + unit * np.array([means, lows, highs])
    return GroupMeans(sizes, means, lows, highs, unit * _ratio(excess, total - sizes), marks * is_apart)


def compare_shares(members: Membership, categories: NDArray[np.integer], category_count: int) -> GroupShares:
    """Each category's share of each group, with Wilson's interval, tested against the other documents."""
    if category_count > MAX_CATEGORIES:
        raise InputError(
            f"The field has {category_count:,} different values, and the limit is {MAX_CATEGORIES:,}. "
            "Choose a field with fewer, or filter the documents."
        )
    counts = np.zeros((members.group_count, category_count), np.int64)
    np.add.at(counts, (members.groups, categories[members.documents]), 1)
    sizes, totals = counts.sum(1, keepdims=True), np.bincount(categories, minlength=category_count)
    shares = _ratio(counts, sizes)

    z = ndtri((1 + CONFIDENCE) / 2)
    centres = (counts + z**2 / 2) / (sizes + z**2)
    margins = z * np.sqrt(counts * (1 - shares) + z**2 / 4) / (sizes + z**2)
    lows, highs = np.clip([centres - margins, centres + margins], 0, 1)

    excess = counts - sizes * totals / max(len(categories), 1)
    in_group, in_category = (Moments.of_powers(len(categories), each, each, each) for each in (sizes, totals))
    # A count is a whole number, so its tail begins half a document nearer to what is expected.
    p = p_values(np.sign(excess) * np.maximum(np.abs(excess) - 0.5, 0), in_group, in_category)
    marks = directions(excess, p, np.count_nonzero(sizes) * category_count)
    return GroupShares(counts, shares, lows, highs, marks)


def _margins(groups: NDArray, deviations: NDArray[np.float64], sizes: NDArray) -> tuple[NDArray, NDArray]:
    """How far each group's interval reaches below and above its mean.

    It is Student's interval, leaning as Wilson's does towards the long tail, whose values a small group may
    have missed: it holds each shift d with n·d² ≤ t²·(variance + d · third moment / variance).
    """
    freedom = np.where(sizes > 1, sizes - 1 + BORROWED_DOCUMENTS, np.nan)
    pooled_freedom = max(len(groups) - np.count_nonzero(sizes), 1)

    def moment(power: int) -> NDArray[np.float64]:
        own = np.bincount(groups, deviations**power, len(sizes))
        return (own + BORROWED_DOCUMENTS * own.sum() / pooled_freedom) / freedom

    variances, scale = moment(2), _ratio(stdtrit(freedom, (1 + CONFIDENCE) / 2) ** 2, sizes)
    lean = scale / 2 * moment(3) / np.where(variances > 0, variances, 1)
    margins = np.sqrt(scale * variances + lean**2)
    return margins - lean, margins + lean


def _ratio(totals: NDArray, counts: NDArray) -> NDArray[np.float64]:
    return totals / np.where(counts > 0, counts, np.nan)
