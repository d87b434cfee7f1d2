import tracemalloc
from dataclasses import replace
from math import log

import numpy as np
import pytest
from pydantic import TypeAdapter

from engine.corpus.arrays import Corpus
from engine.em.em_model import EmModel
from engine.em.options import Context
from engine.quality import lexicon, measures
from engine.quality.coherence import consistency
from engine.quality.evaluation_context import sample
from engine.quality.options import MeasureOptions
from engine.quality.report import standard_scores
from engine.tagging.document_fit import gains

# p(t) = (3/4, 1/4), so p(w) = (0.375, 0.325, 0.25, 0.05).
LEXICON = lexicon.Lexicon(np.array([[0.5, 0], [0.4, 0.1], [0.1, 0.7], [0, 0.2]]), np.array([300.0, 100]))
P_TW = np.array([[1, 0], [12 / 13, 1 / 13], [0.3, 0.7], [0, 1]])


def take(context, **request):
    return measures.measure(context, TypeAdapter(MeasureOptions).validate_python(request))


def test_sparsity_by_hand():
    assert lexicon.zero_share(LEXICON.phi, 0).tolist() == [0.25, 0.25]
    assert lexicon.essential_share(LEXICON.phi, 0).tolist() == [0.5, 0.25]
    assert lexicon.essential_share(np.array([[0.5, 0.4, 0.1]]), 1).tolist() == [2 / 3]


@pytest.mark.parametrize(
    ("kind", "kernels"),
    [
        ("top", [[0, 1], [2, 3]]),
        ("above_corpus", [[0, 1], [2, 3]]),
        ("above_uniform", [[0, 1], [2]]),
        ("specific", [[0, 1, 2], [2, 3]]),
    ],
)
def test_kernels_by_hand(kind, kernels):
    found = lexicon.kernel_measures(LEXICON, lexicon.KERNELS[kind](LEXICON, 2, 0.25))
    p_w = np.array([0.375, 0.325, 0.25, 0.05])
    for t, words in enumerate(kernels):
        phi = LEXICON.phi[words, t]
        expected = [len(words), phi.sum(), P_TW[words, t].mean(), np.log(phi / p_w[words]).mean()]
        assert [values[t] for values in found.values()] == pytest.approx(expected)


def test_topicality_and_diversity_by_hand():
    assert lexicon.topicality(LEXICON)[2] == pytest.approx(-0.75 * log(0.3) - 0.25 * log(0.7))
    assert lexicon.diversity(LEXICON.top_words(3)) == pytest.approx(4 / 6)


def test_the_perplexity_of_word_frequencies_by_hand():
    expected = 1 / (0.375**0.375 * 0.325**0.325 * 0.25**0.25 * 0.05**0.05)
    assert lexicon.frequency_perplexity(LEXICON) == pytest.approx(expected)


def test_gain_by_hand():
    # Word 0 has 150 tokens, all in topic 0, whose share is 3/4; smoothing adds 0.2 tokens.
    model = EmModel(np.float32(LEXICON.phi), np.float32(LEXICON.topic_counts), Context())
    corpus, lift = replace(Corpus.of([[0], [0], [0], []]), unknown=np.array([0, 0, 1, 2])), 200.2 / 150.2
    found = gains(model, corpus, np.array([[1, 0], [0.25, 0.75], [1, 0], [0, 0]]))
    np.testing.assert_allclose(found, [log(lift), log(lift / 2), log(lift * 0.2) / 2, log(0.2)], rtol=1e-5)


def test_consistency_with_chains_by_hand():
    found = consistency(P_TW, Corpus.of([[0, 2], [3], [0], [0, 0], []]), np.array([0, 0, 1, 1, 1]))
    np.testing.assert_allclose(found.topics, [(0.65 + 1 + 1) / 3, 1])
    assert (found.chains.tolist(), found.separation) == ([3, 1], 3 / 4)


def test_degeneracy_counts_the_shared_words_and_the_background_topics(planted):
    context = planted.context([[0, 1, 2, 240], [40] * 12], background=(1,))
    scores = take(context, name="degeneracy")
    np.testing.assert_allclose(scores.documents["non_topical_share"], [1 / 4, 0])
    np.testing.assert_allclose(scores.documents["background_share"], [0, 1], atol=0.02)
    expected = {"non_topical_share": 1 / 16, "background_share": 12 / 16, "non_topical_words": 1 / 7}
    expected |= {"background_words": 1 / 7 + 1 / 42, "non_topical_threshold": log(6) + 1}
    assert scores.model == pytest.approx(expected, abs=5e-3)


def test_perplexity_by_document_and_topic_is_that_of_the_predicted_words(planted):
    # A document's first half settles its topic, and θ is then floored by a tenth of p(t).
    scores = take(planted.context([[0] * 80 + [1] * 80, [40] * 160]), name="perplexity")
    each = 1 / (planted.phi[[1, 40], [0, 1]] * (0.9 + 0.1 / 6))
    np.testing.assert_allclose(scores.documents["perplexity"], each, rtol=1e-2)
    np.testing.assert_allclose(scores.topics["perplexity"][:2], each, rtol=1e-2)
    assert scores.model["perplexity"] == pytest.approx(each.prod() ** 0.5, rel=1e-2)


@pytest.mark.parametrize("frequencies", ["pairs", "ordered_pairs", "documents"])
@pytest.mark.parametrize(
    ("name", "relevance"),
    [("weighted_coherence", "phi"), ("weighted_coherence", "threshold")]
    + [("intra_text_coherence", relevance) for relevance in ("phi", "threshold", "tags")],
)
def test_every_weighted_coherence_falls_when_the_text_loses_its_topics(planted, name, relevance, frequencies):
    documents = planted.documents(300)
    scrambled = list(np.random.default_rng(0).permutation(np.concatenate(documents)).reshape(300, -1))
    request = {"name": name, "relevance": relevance, "frequencies": frequencies, "epsilon": 1e-4}
    real, random = (take(planted.context(text), **request).topics[name] for text in (documents, scrambled))
    assert (real > random + 0.1).all()


@pytest.mark.parametrize(
    ("name", "counts"), [("weighted_coherence", [1, 1]), ("intra_text_coherence", [2, 1])]
)
def test_coherence_of_the_top_words_by_hand(planted, name, counts):
    # Of 4 pairs, 2 are (a0, a1) and 1 is (a0, a2). Words a0, a1 and a2 fill 3, 2 and 2 of their 8 places.
    scores = take(planted.context([[1, 0, 1], [0, 2, 40]]), name=name, relevance="top", window=2, words=3)
    pmi = np.log([2 / 8 / (3 / 8 * 2 / 8), 1 / 8 / (3 / 8 * 2 / 8)])
    assert scores.topics[name][0] == pytest.approx(np.average(pmi, weights=counts * np.sqrt([1 / 2, 1 / 3])))


def test_coherence_can_take_the_words_that_are_shown(planted):
    context = planted.context([[0, 40], [1, 2], [0], [1]])
    context.model.keywords[0, :2] = 1, 2
    by_rank = [take(context, name="coherence", words=2, ranking=each) for each in ("probability", "shown")]
    assert [scores.topics["npmi"][0] for scores in by_rank] == pytest.approx([-0.95, 0.5], abs=0.005)


def test_a_sample_is_bounded_and_made_of_runs_of_its_documents():
    lengths = [0, 30, 5000] * 20
    corpus = Corpus(np.arange(sum(lengths), dtype=np.int32), np.cumsum([0, *lengths]))
    part, documents = sample(corpus, 3000)
    assert 3000 <= len(part.words) < 3500
    for words, d in zip(np.split(part.words, part.offsets[1:-1]), documents, strict=True):
        assert (np.diff(words) == 1).all()
        assert corpus.offsets[d] <= words[0] <= words[-1] < corpus.offsets[d + 1]


def test_the_standard_set_builds_no_array_of_words_by_words_or_documents(planted):
    rng, words = np.random.default_rng(0), 20_000
    context = planted.context(list(rng.integers(words, size=(10_000, 4))), rng.dirichlet(np.ones(words), 3).T)
    context.model.vocabulary.words += map(str, range(words - len(planted.words)))
    tracemalloc.start()
    standard_scores(context)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * words / 4
