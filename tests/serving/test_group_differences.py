"""What marks a topic in `impact`, and the bins that suit a corpus's dates."""

import numpy as np
import pytest
from scipy.stats import fisher_exact

from engine.analysis.impact import Membership, compare_means, compare_shares
from engine.analysis.significance import FALSE_ALARMS
from engine.analysis.trends import finest_period, fitting_period


def marks(table):
    """The directions of a table of documents, by two topics and two categories."""
    cells = np.repeat(np.arange(4), np.ravel(table))
    return (
        compare_shares(Membership(np.arange(len(cells)), cells // 2, 3), cells % 2, 2).directions[:2].tolist()
    )


def test_a_large_topic_is_compared_with_the_other_documents_and_not_with_itself():
    assert marks([[228, 372], [100, 300]]) == [[1, -1], [-1, 1]]


def test_a_category_is_marked_about_where_fishers_exact_test_marks_it():
    chance, level, outcomes = np.random.default_rng(0), FALSE_ALARMS / 4, set()
    for _ in range(300):
        table = chance.poisson(
            np.outer(10 ** chance.uniform(0, 1.5, 2), 10 ** chance.uniform(0, 1.5, 2))
            * chance.uniform(0.3, 1.7, (2, 2))
        )
        p = 2 * min(fisher_exact(table, side).pvalue for side in ("less", "greater"))
        if not level / 10 < p < 2 * level:
            assert (marks(table)[0][0] != 0) == (p < level), (table, p)
            outcomes.add(p < level)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "values", [1.7e18 + np.arange(3000), np.full(3000, 0.1), 1e300 * (np.arange(3000) % 7)]
)
def test_rounding_marks_no_topic(values):
    found = compare_means(Membership(np.arange(3000), np.arange(3000) % 6, 7), values)
    assert not found.directions.any()
    assert found.means[:6] == pytest.approx(values.mean(), rel=1e-2)


@pytest.mark.parametrize(
    ("days", "period"),
    [
        (["2019-01-01", "2021-01-01", "NaT"], "year"),
        (["2019-01-01", "2020-01-01", "2021-01-01", "2021-03-05"], "year"),
        (["2021-01-01", "2021-04-01"], "quarter"),
        (["2021-01-01", "2021-02-01"], "month"),
        (["2021-01-01", "2021-01-01", "2021-01-02"], "day"),
        (["1790-01-01", "2019-01-01"], "decade"),
        (["NaT"], "day"),
    ],
)
def test_bins_are_no_shorter_than_the_dates_are_exact(days, period):
    dates = np.array(days, "datetime64[D]")
    assert fitting_period(dates, finest_period(dates)) == period
