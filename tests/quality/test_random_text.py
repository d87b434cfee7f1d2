"""Nothing can predict random text, so a perplexity under the number of words is a leak."""

from functools import cache

import numpy as np
import pytest


@cache
def upload(api, words, seed):
    documents = np.random.default_rng(seed).integers(words, size=(400, 200))
    return api.upload([{"tokens": [f"w{word}" for word in document]} for document in documents])


@pytest.mark.parametrize(("words", "least"), [(10, 9.9), (2000, 1950)])
@pytest.mark.parametrize("preset", ["default", "thesis"])
def test_no_perplexity_beats_chance(api, evaluate, words, least, preset):
    model_id = api.train(upload(api, words, 0), preset=preset, topics=10, passes=10)
    report = api.json(f"/v1/models/{model_id}/quality")
    if preset == "thesis":
        assert report["perplexity"] is None
        assert "holdout" in report["why_no_perplexity"]
    else:
        assert report["perplexity"] >= least
        assert "do not trust" in report["warnings"][0]
    forms = [{"name": "perplexity", "form": form} for form in ("halves", "context")]
    other = evaluate(model_id, *forms, corpus_id=upload(api, words, 1))
    own = evaluate(model_id, {"name": "perplexity", "holdout": 0.2})
    for result in other["results"] + own["results"]:
        assert least <= result["perplexity"] < 3 * words
