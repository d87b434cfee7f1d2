import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

from engine.model.distances import DISTANCES, cressie_read, jaccard, nearest
from engine.model.matching import match_topics

PHI = np.random.default_rng(0).dirichlet(np.ones(12), 4).T.astype(np.float32)


def cressie_read_by_scipy(p, q):
    return stats.power_divergence(p / p.sum(), q / q.sum(), lambda_="cressie-read").statistic / 2


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("cosine", distance.cosine),
        ("hellinger", lambda p, q: distance.euclidean(np.sqrt(p), np.sqrt(q)) / np.sqrt(2)),
        ("kl", stats.entropy),
        ("cressie_read", cressie_read_by_scipy),
    ],
)
def test_distances_agree_with_scipy(name, oracle):
    expected = [[oracle(p, q) for q in PHI.T[2:].astype(float)] for p in PHI.T[:2].astype(float)]
    np.testing.assert_allclose(DISTANCES[name](PHI[:, :2], PHI[:, 2:]), expected, rtol=1e-4)


def test_cressie_read_tends_to_kl():
    np.testing.assert_allclose(cressie_read(PHI, PHI, 1e-3), DISTANCES["kl"](PHI, PHI), atol=0.01)


def test_jaccard_compares_sets_of_words():
    phi = np.array([[0.4, 0.3, 0.3, 0, 0], [0, 0.5, 0.3, 0, 0.2], [1, 0, 0, 0, 0]]).T
    np.testing.assert_allclose(jaccard(phi, phi)[0], [0, 1 - 2 / 4, 1 - 1 / 3])


@pytest.mark.parametrize("name", DISTANCES)
def test_distances_stay_finite_with_zeros_and_an_empty_topic(name):
    phi = np.array([[1, 0, 0], [0, 1, 0]], np.float32)
    assert np.isfinite(DISTANCES[name](phi, phi)).all()


def test_the_nearest_topic_is_neither_itself_nor_dead():
    distances = np.array([[0, 0.1, 0.5], [0.1, 0, 0.2], [0.5, 0.2, 0]])
    topics, gaps = nearest(distances, np.array([True, False, True]))
    assert topics.tolist() == [2, -1, 0]
    np.testing.assert_array_equal(gaps, [0.5, np.nan, 0.5])


def test_matching_follows_words_and_topics_that_moved():
    words = [f"w{row}" for row in range(12)]
    other = np.vstack([PHI[::-1][:, [3, 0, 2]], np.zeros((1, 3))])
    first, second, distances = match_topics(PHI, words, other, [*words[::-1], "new"])
    assert (first.tolist(), second.tolist()) == ([0, 2, 3], [1, 2, 0])
    assert distances[first, second].max() < 1e-3
