"""Ward's method, against SciPy's for clusters of one point each."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from engine.clustering.ward import ward_joins


@pytest.mark.parametrize("seed", range(5))
def test_the_joins_have_scipys_heights(seed):
    points = np.random.default_rng(seed).standard_normal((40, 3))
    costs = np.array([join.cost for join in ward_joins(points, np.ones(40), 1)])
    np.testing.assert_allclose(np.sqrt(2 * costs), linkage(points, "ward")[:, 2])


@pytest.mark.parametrize("seed", range(5))
def test_clusters_of_unequal_sizes_are_joined_cheapest_first(seed):
    random = np.random.default_rng(seed)
    joins = ward_joins(random.standard_normal((60, 8)), random.uniform(1, 1000, 60), 1)
    assert (np.diff([join.cost for join in joins]) >= 0).all()
