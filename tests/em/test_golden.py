"""The thesis preset against values that the thesis author's code also gives."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.corpus.arrays import Corpus
from engine.em.em_model import EmModel
from engine.em.fit import fit
from engine.em.guidance import Guidance, Regularizer
from engine.em.options import THESIS_CONTEXT, FitOptions
from engine.em.tagger import Tagger
from engine.training.regularizers.functions import decorrelation

CASES = json.loads(Path(__file__).with_name("golden.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_thesis_scheme_gives_the_golden_values(case):
    corpus = Corpus(np.array(case["tokens"], np.int32), np.array(case["bounds"]))
    context = replace(THESIS_CONTEXT, **{name: case[name] for name in ("window", "gamma", "include_self")})
    start = EmModel(np.array(case["phi0"], np.float32), np.array(case["n_t0"], np.float32), context)
    (words, topics), tau = start.phi.shape, case["decorrelation_tau"]
    guidance = Guidance((Regularizer(decorrelation, None, None, tau, relative=False),) if tau else ())
    progress = json.dumps({"passes": 0, "planned_passes": 5, "reason": "passes"})
    checkpoint = {"phi": start.phi, "topic_counts": start.topic_counts, "progress": np.array(progress)}

    states = list(fit(corpus, words, FitOptions(topics, context=context), checkpoint, guidance))

    models = [start, *(state.model for state in states)]
    for step in case["steps"]:
        number = step["after_pass"]
        [(_, p, theta)] = Tagger(models[number - 1]).distributions(corpus)
        assert_allclose(theta, step["theta_ti"], atol=1e-5)
        assert_allclose(p, step["p_ti"], atol=1e-5)
        assert_allclose(models[number].phi, step["phi"], atol=1e-5)
        assert_allclose(models[number].topic_counts, step["n_t"], rtol=1e-5)
        assert states[number - 1].in_sample_perplexity == pytest.approx(step["perplexity"], rel=1e-5)
