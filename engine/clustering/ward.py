"""Ward's method: join the two clusters whose union adds least to the squared distances, again and again.

SciPy's `linkage` cannot start from clusters of different sizes.
"""

from typing import NamedTuple

import numpy as np

from engine.means import Floats, Integers


class Join(NamedTuple):
    """Cluster `gone` goes into `kept`, the earlier of the two."""

    kept: int
    gone: int
    cost: float


def squared_distances(points: Floats) -> Floats:
    """Between each two rows."""
    products = points @ points.T
    return products.diagonal() + products.diagonal()[:, None] - 2 * products


def joining_costs(squares: Floats, sizes: Floats) -> Floats:
    """What joining each two clusters would add. No cluster can join itself."""
    costs = squares * sizes * sizes[:, None] / (sizes + sizes[:, None])
    np.fill_diagonal(costs, np.inf)
    return costs


def ward_joins(points: Floats, sizes: Floats, groups: int, unlike: np.ndarray | None = None) -> list[Join]:
    """The joins, cheapest first, that leave `groups` of the clusters with these means and sizes.

    The first clusters have a row of `unlike`: they stay apart, and take in the clusters that it marks last.
    """
    sizes = sizes.astype(np.float64)
    costs = joining_costs(squared_distances(points), sizes)
    if unlike is not None and (fixed := len(unlike)):
        costs[:fixed] += unlike * costs[np.isfinite(costs)].sum()
        costs[:, :fixed] = costs[:fixed].T
        costs[:fixed, :fixed] = np.inf
    cheapest, joins = costs.min(1), []
    for _ in range(len(points) - groups):
        row = int(cheapest.argmin())
        kept, gone = sorted([row, int(costs[row].argmin())])
        joins.append(Join(kept, gone, cost := costs[kept, gone]))
        # A join makes nothing cheaper, so only the clusters whose best partner has changed need a new look.
        # They are found in their own rows, since a cost and its mirror image can differ by rounding.
        outdated = (np.minimum(costs[:, kept], costs[:, gone]) <= cheapest) & np.isfinite(cheapest)
        joined = (sizes[kept] + sizes) * costs[kept] + (sizes[gone] + sizes) * costs[gone] - sizes * cost
        sizes[kept] += sizes[gone]
        costs[kept] = costs[:, kept] = joined / (sizes[kept] + sizes)
        costs[gone] = costs[:, gone] = np.inf
        outdated[[kept, gone]] = True
        cheapest[outdated] = costs[outdated].min(1)
    return joins


def groups_after(joins: list[Join], clusters: int) -> Integers:
    """The group of each cluster after these joins. Groups are numbered by their first clusters."""
    owners = np.arange(clusters)
    for kept, gone, _ in joins:
        owners[owners == gone] = kept
    return np.unique(owners, return_inverse=True)[1]
