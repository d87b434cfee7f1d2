import numpy as np
import pytest

from engine.quality.measures import measure
from engine.quality.options import Findings
from engine.quality.report import standard_scores


def kinds(scores):
    found = enumerate(scores.topics["findings"])
    return {topic: [finding["kind"] for finding in findings] for topic, findings in found if findings}


@pytest.fixture(scope="module")
def documents(planted):
    return planted.documents(400)


@pytest.mark.parametrize("seed", range(3))
def test_a_clean_corpus_raises_few_false_flags(planted, seed):
    scores = standard_scores(planted.context(planted.documents(400, seed)))
    assert kinds(scores) == {}
    assert scores.model["documents"]["judged"] == 400
    assert scores.model["documents"]["fit_no_topic"] <= 0.05 * 400


def test_a_merged_topic_is_flagged_with_its_two_subjects(planted, documents):
    phi = np.column_stack([planted.phi[:, :2].mean(1), planted.phi[:, 2:]])
    scores = standard_scores(planted.context(documents, phi, [8000, 4000, 4000, 4000, 4000]))
    assert kinds(scores) == {0: ["mixed"]}
    groups = scores.topics["findings"][0][0]["groups"]
    assert sorted({word[0] for word in group} for group in groups) in ([{"a"}, {"b"}], [{"b"}, {"a"}])
    excess = scores.topics["s_t"] - scores.topics["s_t_threshold"]
    assert excess[0] > 0.2 > excess[1:].max()


def test_the_smaller_of_two_duplicates_is_flagged(planted, documents):
    twin = np.random.default_rng(0).multinomial(1500, planted.phi[:, 3]) / 1500
    phi = np.column_stack([twin, planted.phi])
    scores = standard_scores(planted.context(documents, phi, [1500, 4000, 4000, 4000, 2500, 4000, 4000]))
    assert kinds(scores) == {0: ["duplicate"]}
    assert scores.topics["findings"][0][0]["other_topic"] == scores.topics["nearest_topic"][0] == 4


def test_a_dead_topic_is_flagged_and_left_out_of_the_means(planted, documents):
    phi = np.column_stack([planted.phi, planted.phi[:, 0]])
    scores = standard_scores(planted.context(documents, phi, [4000] * 6 + [0]))
    clean = standard_scores(planted.context(documents))
    assert kinds(scores) == {6: ["dead"]}
    for name in ("npmi", "hellinger_distance", "jaccard_distance", "intra_text_coherence", "kernel_contrast"):
        assert scores.model[name] == pytest.approx(clean.model[name], rel=1e-4)


def test_a_tiny_topic_with_no_words_of_its_own_is_dead(planted, documents):
    phi = np.column_stack([planted.phi, planted.phi[:, :3].mean(1)])
    assert kinds(standard_scores(planted.context(documents, phi, [4000] * 6 + [200]))) == {6: ["dead"]}


def test_a_small_topic_with_words_of_its_own_is_not_dead(planted, documents):
    assert "dead" not in kinds(standard_scores(planted.context(documents, counts=[40] + [4000] * 5))).get(
        0, []
    )


def test_a_topic_of_the_words_that_all_subjects_share_is_background(planted, documents):
    shared = np.array([word[0] == "z" for word in planted.words])[:, None]
    phi = np.column_stack([planted.phi * ~shared / 0.8, planted.phi[:, :1] * shared / 0.2])
    assert kinds(standard_scores(planted.context(documents, phi))) == {6: ["background"]}


def test_a_topic_of_stray_words_is_incoherent(planted):
    rng = np.random.default_rng(0)
    stray = np.arange(260, 280)
    documents = [np.where(words >= 260, 240, words) for words in planted.documents(400)]
    for words in documents[::3]:  # Each of these repeats one stray word, so the strays never meet.
        words[rng.choice(60, 20)] = rng.choice(stray)
    own = np.isin(np.arange(280), stray)[:, None]
    phi = np.column_stack([planted.phi * ~own, own])
    assert kinds(standard_scores(planted.context(documents, phi / phi.sum(0)))) == {6: ["incoherent"]}


def test_noise_documents_are_flagged(planted, documents):
    context = planted.context([*documents, *planted.noise(20), [], [0, 40]])
    scores = measure(context, Findings())
    flags = scores.documents["fits_no_topic"].tolist()
    assert sum(flags[400:420]) >= 18
    assert sum(flags[:400]) <= 4
    assert flags[420:] == [None, False]
    assert scores.model["documents"]["without_known_words"] == 1
    assert sorted(scores.model["documents"]["worst"]) == np.flatnonzero(flags).tolist()


def test_core_words_are_a_topics_own_and_common_words_are_shared(planted, documents):
    topics = standard_scores(planted.context(documents)).topics
    for letter, core, common in zip("abcdef", topics["core_words"], topics["common_words"], strict=True):
        assert {word[0] for word in core} == {letter}
        assert f"{letter}0" in core[:3]
        assert {word[0] for word in common} == {"z"}
