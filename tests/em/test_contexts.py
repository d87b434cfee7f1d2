"""The tiled E-step against the formulas, written out token by token."""

from dataclasses import replace

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from engine.corpus.arrays import Corpus
from engine.em import devices
from engine.em.collect import THETA_FLOOR, logarithm
from engine.em.em_model import EmModel
from engine.em.options import THESIS_CONTEXT, Context
from engine.em.ranks import largest
from engine.em.tagger import Tagger

WORDS, TOPICS = 12, 3
# Each context compiles a program of its own, so these are listed; the texts and the models are drawn.
CONTEXTS = {
    "default": Context(),
    "thesis": THESIS_CONTEXT,
    "uneven": Context(window=13, left_gamma=0.05, right_gamma=0.5, balance=0.8, sharpening=1.5, prior=0),
    "left only": Context(window=1, balance=1, sharpening=0.5, include_self=True, smoothing=1),
    "three passes": Context(window=3, depth=3, sharpening=2, prior=0.2),
    "tags reused": Context(window=5, depth=2, reuse_tags=True, include_self=True, sharpening=1),
    "whole": Context(whole_document=True, prior=0, sharpening=2),
    "whole twice": Context(whole_document=True, include_self=True, depth=2),
}
each_context = pytest.mark.parametrize("context", CONTEXTS.values(), ids=CONTEXTS)
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)


@st.composite
def corpora(draw):
    """Up to 60 tokens in documents, some of them empty, with further borders."""
    words = np.array(draw(st.lists(st.integers(0, WORDS - 1), min_size=1, max_size=60)), np.int32)
    starts, borders = (draw(st.lists(st.integers(0, len(words)), max_size=4)) for _ in range(2))
    return Corpus(words, np.sort([0, *starts, len(words)]), np.unique(borders).astype(np.int64))


def random_model(seed, context):
    random = np.random.default_rng(seed)
    phi = random.dirichlet(np.full(WORDS, 0.7), TOPICS).T.astype(np.float32)
    return EmModel(phi, random.uniform(20, 200, TOPICS).astype(np.float32), context)


def norm(rows):
    return rows / rows.sum(-1, keepdims=True)


def attention(corpus, context):
    """α_ij before normalising, on the scale where the token itself would weigh 1."""
    positions = np.arange(len(corpus.words))
    spans = np.searchsorted(np.union1d(corpus.offsets, corpus.borders), positions, "right")
    steps = positions - positions[:, None]
    left, right, beta = (
        context.left_gamma or context.gamma,
        context.right_gamma or context.gamma,
        context.balance,
    )
    weights = np.where(
        steps < 0, beta * left * (1 - left) ** -steps, (1 - beta) * right * (1 - right) ** steps
    )
    weights *= (abs(steps) <= context.window) * 2 / (beta * left + (1 - beta) * right)
    weights = np.ones(steps.shape) if context.whole_document else weights
    np.fill_diagonal(weights, context.include_self)
    return weights * (spans == spans[:, None])


def oracle(model, corpus):
    context, p_t = model.context, norm(model.topic_counts.astype(float))
    own = p = norm(model.phi * model.topic_counts.astype(float) + context.smoothing)[corpus.words]
    for _ in range(context.depth):
        theta = norm(attention(corpus, context) @ p + (context.prior + 1e-30) * p_t)
        p = norm((p if context.reuse_tags else own) * (theta / p_t) ** context.sharpening)
    return p, theta


def distributions(model, corpus):
    _, p, theta = zip(*Tagger(model).distributions(corpus), strict=True)
    return np.concatenate(p), np.concatenate(theta)


@each_context
@quick
@given(corpus=corpora(), seed=st.integers(0, 1000))
def test_each_context_agrees_with_the_formulas(context, corpus, seed):
    model = random_model(seed, context)
    assert_allclose(distributions(model, corpus), oracle(model, corpus), atol=2e-5)


@each_context
@quick
@given(corpus=corpora())
def test_no_context_crosses_a_border(context, corpus):
    model, cut = random_model(0, context), np.union1d(corpus.offsets, corpus.borders)[1]
    changed = replace(corpus, words=np.append(corpus.words[:cut], (corpus.words[cut:] + 1) % WORDS))
    before, after = (distributions(model, each)[0][:cut] for each in (corpus, changed))
    # A GPU adds in no fixed order.
    assert_allclose(before, after, rtol=0, atol=0 if devices.on_cpu() else 1e-6)


@quick
@given(corpus=corpora(), top=st.integers(1, TOPICS))
def test_tags_and_both_thetas_follow_from_the_distributions(corpus, top):
    model = random_model(1, Context())
    (p, theta), tags = oracle(model, corpus), Tagger(model).tag(corpus, top)
    assert_allclose(tags.p, -np.sort(-p)[:, :top], atol=2e-5)
    assert_allclose(np.take_along_axis(p, tags.topics.astype(int), 1), tags.p, atol=2e-5)
    for document, (start, length) in enumerate(zip(corpus.offsets, corpus.lengths, strict=False)):
        rows = slice(start, start + length)
        assert_allclose(tags.mean[document], norm(p[rows].mean(0)) if length else 0, atol=2e-5)
        geometric = norm(np.exp(np.log(theta[rows]).mean(0))) if length else 0
        assert_allclose(tags.geometric[document], geometric, atol=1e-4)


@pytest.mark.parametrize("width", [16, 112, 400, 2000])
def test_the_largest_values_of_a_row_are_found_in_any_column(width):
    values = np.float32(0.9) ** np.random.default_rng(0).permuted(np.tile(np.arange(width), (500, 1)), axis=1)
    columns, found = jax.jit(largest, static_argnums=1)(values, 3)
    assert_allclose(columns, np.argsort(-values)[:, :3])
    assert_allclose(found, np.tile([1, 0.9, 0.81], (500, 1)), rtol=1e-6)


def test_the_quick_logarithm_is_right_for_any_theta():
    values = np.geomspace(THETA_FLOOR, 1.01, 10_000, dtype=np.float32)
    assert_allclose(jax.jit(logarithm)(values), np.log(values, dtype=float), rtol=2e-7, atol=2e-6)


@quick
@given(corpus=corpora())
def test_sharpening_leaves_a_background_topic_its_share_of_theta(corpus):
    model = replace(random_model(3, Context(smoothing=0)), background=(1,))
    p, theta = distributions(model, corpus)
    sharp = norm(p / model.phi[corpus.words])
    assert_allclose(sharp[:, 1], theta[:, 1], atol=1e-4)
    plain = norm(oracle(model, corpus)[0][:, [0, 2]])
    assert_allclose(norm(p[:, [0, 2]]), plain, atol=1e-4)


@pytest.mark.parametrize("name", ["default", "three passes"])
def test_a_window_reaches_across_tiles_and_blocks(name):
    model = random_model(2, CONTEXTS[name])
    words = np.random.default_rng(0).integers(WORDS, size=17_000, dtype=np.int32)
    p, _ = distributions(model, Corpus.of([words]))
    for edge in (1 << 10, 1 << 14):
        around = Corpus(words[edge - 100 : edge + 100], np.array([0, 200]), np.array([0]))
        assert_allclose(p[edge - 50 : edge + 50], oracle(model, around)[0][50:150], atol=2e-5)
