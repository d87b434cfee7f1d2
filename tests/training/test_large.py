"""A corpus that is larger than its sample, at a small scale; and one that is not encoded again."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from engine.corpus import parts, spool
from engine.corpus.arrays import Corpus, Vectors
from engine.corpus.spool import SpooledCorpus
from engine.em import online
from engine.em.holdout import hold_out
from engine.em.options import Batches
from engine.em.tagger import Tagger
from engine.quality.report import standard_report
from engine.tagging.stored_tags import TagWriter, own_runs
from engine.training.options import TrainingOptions
from engine.training.run import prepare

quick = settings(max_examples=25, deadline=None, derandomize=True)
lengths = st.lists(st.integers(0, 3000), min_size=2, max_size=12).filter(any)


def numbered(lengths):
    """Each token is its own position."""
    return Corpus(np.arange(sum(lengths), dtype=np.int32), np.cumsum([0, *lengths]))


def in_parts(corpus, size):
    edges = [*range(0, len(corpus), size), len(corpus)]
    return SpooledCorpus(enumerate(corpus.slice(*pair) for pair in pairwise(edges)), len(edges) - 1)


@quick
@given(lengths, st.integers(1, 5), st.floats(0.05, 0.5))
def test_the_sample_and_the_held_out_passages_do_not_depend_on_the_parts(lengths, size, share):
    corpus = numbered(lengths)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "SAMPLE_TOKENS", 4000)
        whole, cut = in_parts(corpus, len(corpus)), in_parts(corpus, size)
        sample = cut.sample(including=[1])
        assert_array_equal(sample.corpus.words, whole.sample(including=[1]).corpus.words)
    owners = sample.documents[sample.corpus.token_documents]
    assert_array_equal(corpus.token_documents[sample.corpus.words], owners)
    assert np.count_nonzero(owners == 1) == lengths[1]
    for of_whole, of_cut in zip(hold_out(whole, share), hold_out(cut, share), strict=True):
        if of_whole is not None:
            assert_array_equal(of_cut.sample().corpus.words, of_whole.sample().corpus.words)


def test_books_among_short_texts_get_parts_of_their_own():
    lengths = np.array([3_000_000] * 6 + [50] * 30_000)
    texts = parts.TextParts(len(lengths), lengths.sum(), list, lengths)
    sizes = [len(texts.positions(part)) for part in range(len(texts))]
    assert (sizes[:4], sum(sizes)) == ([2, 2, 2, 1876], len(lengths))


def test_a_sample_of_books_has_excerpts_of_each(monkeypatch):
    monkeypatch.setattr(spool, "SAMPLE_TOKENS", 100_000)
    sample = in_parts(numbered([100_000] * 10), 1).sample()
    assert_allclose(sample.corpus.lengths, [10_000] * 10, rtol=0.3)


@quick
@given(lengths, st.integers(1, 5))
def test_the_batches_of_a_pass_hold_every_token_once(lengths, size):
    corpus = numbered(lengths)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(online, "SHUFFLED_TOKENS", 3000)
        updates = list(online.schedule([in_parts(corpus, size)], Batches(size=1000), seed=0, number=1))
    assert_array_equal(np.sort(np.concatenate([each.batch.words for each in updates])), corpus.words)
    assert [each.last for each in updates] == [False] * (len(updates) - 1) + [True]


def test_every_document_is_trained_on_and_tagged_though_few_are_sampled(monkeypatch, pets_and_finance):
    monkeypatch.setattr(spool, "SAMPLE_DOCUMENTS", 30)
    monkeypatch.setattr(parts, "LEAST_DOCUMENTS", 25)
    texts = [document["text"] for document in pets_and_finance] * 5 + [""]
    training = prepare(texts, TrainingOptions(topics=2, encoder="none"), {})
    assert (len(training.sample.corpus), training.read.corpus.count) == (pytest.approx(30, abs=2), 9)
    *_, state = training.passes()
    model = training.model(state)
    assert model.em.topic_counts.sum() == pytest.approx(200 * 6, rel=1e-4)

    chunker = TagWriter(model, Tagger(model.em))
    runs = own_runs(training.read.corpus, 2)
    stored = dict(chunk for run in runs for chunk in chunker.chunks(run, chunker.tag(run)))
    summaries, tagged = chunker.finish(np.arange(0))
    theta = np.concatenate([stored[f"mean/{run}"]["theta"] for run in range(9)])
    assert_allclose(theta, Tagger(model.em).theta(model.encode(texts)), atol=1e-5)
    assert summaries["index"]["firsts"].tolist() == [*range(0, 201, 25), 201]
    counts = standard_report(training, state, model, Tagger(model.em), lambda: tagged)["documents"]
    assert (counts["total"], counts["judged"], counts["without_known_words"]) == (201, 200, 1)


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "options", [{}, {"context": {"borders": "sentence"}, "vocabulary": {"deduplicate": True}}]
)
def test_a_second_model_takes_the_first_ones_encoding_and_comes_out_the_same(
    service, pets_and_finance, options
):
    api, texts = (
        service.api,
        [f"{each['text']}. {each['text']} zebra{'x' * n}" for n, each in enumerate(pets_and_finance)],
    )
    corpus_id, options = api.upload([*texts, texts[0], "the"]), options | {"topics": 2, "encoder": "none"}
    first = api.train(corpus_id, **options)
    # Were the texts read again, the next model would be of these.
    folder = service.sql("SELECT folder FROM corpora WHERE id = :id", id=corpus_id)[0]
    service.sql("UPDATE documents SET text = 'rain wind' WHERE folder = :folder", folder=folder)

    second = api.train(corpus_id, **options)
    assert_array_equal(api.phi(second), api.phi(first))
    shown = [api.json(f"/v1/models/{each}") for each in (first, second)]
    assert shown[0]["warnings"] == shown[1]["warnings"] != []
    counts = [api.json(f"/v1/models/{each}/quality")["documents"] for each in (first, second)]
    assert counts[0] == counts[1]
    other = api.train(corpus_id, **options | {"vocabulary": {"min_df": 1}})
    assert api.json(f"/v1/models/{other}")["figures"]["words"] == 2


def test_a_run_of_short_texts_holds_few_vectors():
    documents = spool.SAMPLE_DOCUMENTS_WITH_VECTORS // 2
    rows, vectors = np.arange(documents, dtype=np.int32), np.ones((documents, 2), np.float32)
    part = Corpus(rows, np.arange(documents + 1), vectors=Vectors(vectors, rows, vectors))
    runs = SpooledCorpus.of_parts([part] * 5).runs(tokens=10**9)
    assert [len(run) // documents for run in runs] == [2, 2, 1]
