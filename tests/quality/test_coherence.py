from itertools import permutations, product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from engine.corpus.arrays import Corpus
from engine.quality import coherence, cooccurrence
from engine.quality.cooccurrence import by_documents, by_pairs, by_windows, frequencies

quick = settings(max_examples=40, deadline=None, derandomize=True)
documents_of_five_words = st.lists(st.lists(st.integers(0, 4), max_size=12), min_size=1, max_size=5)


def ids(letters):
    return np.array([ord(letter) - ord("A") for letter in letters])


def corpus_of(text):
    return Corpus.of([ids(document) for document in text.split()])


def shares_of(text, topics, window, counter):
    return frequencies([corpus_of(text)], [ids(topic) for topic in topics], window, counter)[0].shares


@pytest.mark.parametrize(("ordered", "expected"), [(True, 1.333), (False, 1.354)])
def test_the_lectures_probability_ratio_of_a_and_c(ordered, expected):
    pairs = coherence.find_pairs(corpus_of("ABCBADACCBDA"), 5, ordered, full_windows=True)
    joint, alone = coherence.pair_frequencies(pairs, ordered)
    assert len(pairs.left) == 32
    assert (joint / alone)[(pairs.u == 0) & (pairs.v == 2)] == pytest.approx([expected], abs=5e-4)


# From gensim 4.4.0, c_npmi and c_uci. No word repeats in a window, where gensim would lose count.
@pytest.mark.parametrize(
    ("count", "window", "association", "expected"),
    [
        (by_windows, 3, coherence.npmi, [0.028396183, 0.013878823, -0.392213358]),
        (by_windows, 3, coherence.pmi, [0.014262398, -3.861301281, -8.637935843]),
        (by_windows, 10, coherence.npmi, [0.397467421, 0.107176389, 0.137364261]),
        (by_documents, 10, coherence.npmi, [0.397467421, 0.107176389, 0.137364261]),
        (by_documents, 10, coherence.pmi, [0.240578212, 0.069201161, 0.073153916]),
    ],
)
def test_coherence_agrees_with_gensim(count, window, association, expected):
    shares = shares_of("ABCDEFGH BADFH CEGABD HGF AC EDCBAHG FBE", ["ABCD", "EFGH", "ACEH"], window, count)
    assert [coherence.top_word_coherence(each, association) for each in shares] == pytest.approx(expected)


@quick
@given(documents_of_five_words, st.integers(2, 6), st.sampled_from([10, 1000]))
def test_frequencies_agree_with_counting_case_by_case(documents, window, batch):
    lists = [np.array(words, int) for words in ([3, 0, 4], [], [0, 1])]
    with patch.object(cooccurrence, "BATCH_PAIRS", batch):
        found = frequencies([Corpus.of(documents)], lists, window, by_documents, by_windows, by_pairs)
    windows = [[set(d[i : i + window]) for i in range(max(len(d) - window + 1, 1))] for d in documents if d]
    pairs = [
        (d[i], d[j]) for d in documents for i, j in permutations(range(len(d)), 2) if abs(i - j) < window
    ]
    assert [each.total for each in found] == [len(windows), sum(map(len, windows)), len(pairs)]
    for n, words in enumerate(lists):
        for (i, u), (j, v) in product(enumerate(words), repeat=2):
            hits = [sum({u, v} <= each for each in document) for document in windows]
            met = sum(first == u and (u == v or second == v) for first, second in pairs)
            counts = [shares[n][i, j] * total for shares, total in found]
            assert counts == pytest.approx([np.count_nonzero(hits), sum(hits), met])


def test_words_that_the_corpus_lacks_are_left_out():
    scores = shares_of("AB AB C", ["AB", "ABE", "AE"], 10, by_documents)
    scores = [coherence.top_word_coherence(shares, coherence.npmi) for shares in scores]
    np.testing.assert_allclose(scores, [1, 1, np.nan])


def test_associations_by_hand():
    joint, alone = np.array([0.25, 0.01]), np.array([0.05, 0.02])
    scores = {name: measure(joint, alone, 0.5) for name, measure in coherence.ASSOCIATIONS.items()}
    np.testing.assert_allclose(scores["pmi"], [1.609438, -0.693147], atol=1e-6)
    np.testing.assert_allclose(scores["npmi"], [1.160964, -0.150515], atol=1e-6)
    np.testing.assert_allclose(scores["positive_pmi"], [1.109438, 0], atol=1e-6)
    np.testing.assert_allclose(scores["t_score"], [0.4, -0.1], atol=1e-6)
    np.testing.assert_allclose(scores["ratio"], [5, 0.5])


def test_document_frequencies_by_hand():
    corpus = corpus_of("ABA ACB C B")
    pairs = coherence.find_pairs(corpus, 2)
    joint, alone = coherence.document_frequencies(pairs, corpus)
    assert list(zip(pairs.u, pairs.v, strict=True)) == [(0, 1), (0, 2), (1, 2)]
    assert (joint * 4).tolist() == [1, 1, 1]
    assert (alone * 16).tolist() == [2 * 3, 2 * 2, 3 * 2]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_root_weighted_mean_agrees_with_a_sum_over_pairs(layout):
    rng = np.random.default_rng(0)
    weights, (u, v), coh = rng.random((6, 3)), rng.integers(6, size=(2, 40)), rng.normal(size=40)
    counts = rng.integers(1, 4, 40)
    expected = [np.average(coh, weights=counts * np.sqrt(column[u] * column[v])) for column in weights.T]
    np.testing.assert_allclose(coherence.root_weighted_mean(layout(weights), u, v, coh, counts), expected)


def test_threshold_mean_by_hand():
    phi = np.array([[0.5, 0.1], [0.4, 0.1], [0.1, 0.8]])
    u, v, coh = np.array([0, 0, 1]), np.array([1, 2, 2]), np.array([1.0, 2, 6])
    np.testing.assert_allclose(
        coherence.threshold_mean(phi, u, v, coh, np.array([3, 1, 1]), 0.045), [1.25, 4]
    )
