"""Training: what it finds, when it stops, and that no way of running it changes the result."""

import logging
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from engine.corpus.arrays import Corpus
from engine.corpus.spool import SpooledCorpus
from engine.em import devices
from engine.em.fit import fit
from engine.em.guidance import Guidance, Regularizer
from engine.em.holdout import hold_out
from engine.em.options import Batches, Context, FitOptions
from engine.em.perplexity import halves, perplexity
from engine.em.state import Stopping
from engine.em.tagger import Tagger
from engine.training.regularizers.functions import decorrelation

quick = settings(max_examples=20, deadline=None, derandomize=True, database=None)
# A GPU adds in no fixed order.
assert_same = assert_array_equal if devices.on_cpu() else lambda a, b: assert_allclose(a, b, atol=1e-5)


@pytest.mark.parametrize("context", [Context(), Context(whole_document=True)], ids=["window", "whole"])
@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_come_back(train, planted, seed, context):
    mass = train(planted, 5, seed=seed, context=context).model.phi.reshape(5, 40, 5).sum(1)
    assert sorted(mass.argmax(0)) == [0, 1, 2, 3, 4]
    assert mass.max(0).min() > 0.85


def test_training_says_why_it_stopped(train, planted):
    exact, held, plain = (train(planted, 5, **each) for each in ({"passes": 7}, {"holdout": 0.1}, {}))
    assert (exact.passes, exact.stop_reason) == (7, "passes")
    assert (held.stop_reason, plain.stop_reason) == ("perplexity_converged", "phi_converged")
    assert plain.perplexity is None
    assert held.perplexity < 200 / 2
    assert held.model.topic_counts.sum() == pytest.approx(len(planted.words), rel=1e-5)


def test_training_from_clusters_stops_as_soon_as_nothing_is_gained(planted):
    light = Guidance((Regularizer(decorrelation, None, None, 0.05, limit=0.5),))
    *measured, last = fit(planted, 200, FitOptions(5, holdout=0.1), guidance=light)
    gains = [1 - after.perplexity / before.perplexity for before, after in pairwise(measured)]
    assert [gain < 0.001 for gain in gains] == [False] * (len(gains) - 1) + [True]
    assert last.passes < 8


def test_after_a_jump_in_perplexity_the_topics_get_time_to_settle():
    stopping = Stopping(holds_out=True, earliest=2)
    progress = stopping.begin(None)
    for number, measured in enumerate([1700.0, 1900.0] + [1901.0] * 7, 1):
        assert progress.reason == "pass_limit"
        progress = stopping.judge(progress, replace(progress, passes=number, perplexity=measured), float)
    assert (progress.planned_passes, progress.reason) == (10, "perplexity_converged")


@pytest.mark.parametrize(
    ("start", "guidance", "passes"),
    [
        ("random", Guidance(), 10),
        ("clusters", Guidance(anchors={0: np.full(200, 1 / 200)}), 10),
        ("clusters", Guidance(continued=np.eye(5, dtype=np.float32).repeat(40, 0)), 10),
        ("clusters", Guidance((Regularizer(decorrelation, None, None, 0.2, limit=0.5),)), 10),
        ("clusters", Guidance((Regularizer(decorrelation, None, None, 0.05, (), True, 9, 4, 0.5),)), 14),
    ],
    ids=["random", "seeded", "continued", "heavy", "ramped"],
)
def test_what_takes_time_to_act_gets_its_passes(planted, start, guidance, passes):
    *_, last = fit(planted, 200, FitOptions(5, holdout=0.1, start=start), guidance=guidance)
    assert last.passes >= passes


@pytest.mark.parametrize("batches", [None, Batches(size=10_000)], ids=["whole", "online"])
def test_every_checkpoint_leads_to_the_same_model(planted, batches):
    options = FitOptions(5, holdout=0.1, batches=batches)
    states = list(fit(planted, 200, options))
    for state in states:
        *_, resumed = fit(planted, 200, options, state.to_arrays())
        assert (resumed.passes, resumed.stop_reason) == (states[-1].passes, states[-1].stop_reason)
        assert_same(resumed.model.phi, states[-1].model.phi)


def test_a_corpus_that_does_not_fit_the_device_streams(train, planted, monkeypatch):
    resident = train(planted, 5, passes=3).model
    monkeypatch.setattr(devices, "resident_tokens", lambda: 0)
    assert_same(train(planted, 5, passes=3).model.phi, resident.phi)


@pytest.mark.parametrize(
    "batches", [Batches(size=4000), Batches(size=4000, step=0.1)], ids=["derived", "given"]
)
def test_online_training_reaches_the_full_batch_perplexity(train, planted, batches):
    seen, unseen = planted.slice(0, 300), planted.slice(300, 400)
    models = (train(seen, 5, holdout=0.1, batches=each).model for each in (None, batches))
    full, online = (perplexity(Tagger(model), halves(unseen), model.phi.mean(1)).overall for model in models)
    assert online < 1.02 * full


ON_THREE_DEVICES = """
import sys, jax, numpy as np
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 3)
from engine.corpus import arrays
from engine.em import devices
from engine.em import fit
from engine.em import tagger
from engine.em import options
texts = arrays.Corpus(**np.load(sys.argv[1]))
*_, last = fit.fit(texts, 200, options.FitOptions(5, passes=4))
theta = tagger.Tagger(last.model).theta(texts)
np.savez(sys.argv[1], devices=devices.mesh().size, phi=last.model.phi, theta=theta)
"""


def test_several_devices_give_the_result_of_one(train, planted, tmp_path, pytestconfig):
    np.savez(path := tmp_path / "arrays.npz", words=planted.words, offsets=planted.offsets)
    subprocess.run([sys.executable, "-c", ON_THREE_DEVICES, path], check=True, cwd=pytestconfig.rootpath)
    spread, model = np.load(path), train(planted, 5, passes=4).model
    assert spread["devices"] == 3
    assert_allclose(spread["phi"], model.phi, atol=1e-5)
    assert_allclose(spread["theta"], Tagger(model).theta(planted), atol=1e-4)


def test_other_lengths_and_sizes_compile_nothing(train, planted, caplog):
    def work(corpus, topics, length):
        Tagger(train(corpus, topics, holdout=0.1, passes=4).model).tag(Corpus.of([np.zeros(length)]))

    work(planted, 5, 100)
    with jax.log_compiles(), caplog.at_level(logging.WARNING):
        work(Corpus(planted.words // 2, planted.offsets).slice(0, 300), 9, 777)
        assert "Compiling" not in caplog.text
        jax.jit(lambda x: x + 1)(0)
        assert "Compiling" in caplog.text


@quick
@given(
    st.lists(st.lists(st.integers(0, 9), max_size=30), min_size=1, max_size=8).filter(any), st.integers(1, 20)
)
def test_any_corpus_gives_distributions(train, documents, topics):
    corpus = Corpus.of(documents)
    model = train(corpus, topics, passes=3).model
    assert model.phi.min() >= 0
    assert_allclose(model.phi.sum(0), 1, atol=1e-5)
    assert model.topic_counts.sum() == pytest.approx(len(corpus.words), rel=1e-4)
    assert_allclose(Tagger(model).theta(corpus).sum(1), corpus.lengths > 0, atol=1e-5)


@quick
@given(st.lists(st.integers(0, 900), min_size=2, max_size=8), st.floats(0.1, 0.5))
def test_holding_out_loses_no_token_and_joins_none(lengths, share):
    corpus = Corpus(np.arange(sum(lengths), dtype=np.int32), np.cumsum([0, *lengths]))
    parts = [each.part(0) for each in hold_out(SpooledCorpus.of(corpus), share) if each is not None]
    assert_array_equal(np.sort(np.concatenate([part.words for part in parts])), corpus.words)
    for part in parts:
        jumps = np.flatnonzero((np.diff(part.words) != 1) | np.isin(part.words[1:], corpus.offsets)) + 1
        assert np.isin(jumps, part.offsets).all()
