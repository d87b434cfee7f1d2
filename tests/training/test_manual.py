"""What docs/model.md shows must work."""

import json
import re
from dataclasses import fields

import numpy as np

from app.models.schemas import ModelRequest
from engine.em.options import Context
from engine.training.regularizers.options import BUILT_IN, OfPhi
from tests.harness.examples import example_request
from tests.harness.service import ROOT

MANUAL = (ROOT / "docs" / "model.md").read_text()


def test_the_example_of_an_installed_regularizer_runs(customised, production, write):
    api = customised.api
    focus, corpus_id = example_request("model.md"), api.upload(write({"pet": 0.5, "loan": 0.5}, 100))
    request = {"topics": 2, "passes": 5, "vocabulary": {"max_df_share": 1}}
    plain, focused = (api.train(corpus_id, regularizers=each, **request) for each in ([], [focus]))
    assert np.all(api.phi(focused).max(0) > 1.5 * api.phi(plain).max(0))
    for parameters, cause in ({"colour": 1}, "colour"), ({"power": -50}, "not finite"):
        asked = {"corpus_id": corpus_id, "regularizers": [focus | {"parameters": parameters}]}
        assert cause in api.wait(api.json("/v1/models", asked)["job_id"])["error"]["detail"]

    without_plugin, file = production.api, api.get(f"/v1/models/{focused}/exports/model").content
    imported = without_plugin.post("/v1/models/import", content=file).raise_for_status().json()
    assert np.array_equal(without_plugin.phi(imported["id"]), api.phi(focused))


def test_the_example_requests_are_valid():
    requests = [json.loads(block) for block in re.findall("```json\n(.*?)```", MANUAL, re.DOTALL)[:-1]]
    assert [ModelRequest.model_validate(each).corpus_id for each in requests] == ["…", "the new corpus", "…"]


def test_every_option_is_described():
    names = {
        *BUILT_IN,
        *ModelRequest.model_fields,
        *OfPhi.model_fields,
        *(each.name for each in fields(Context)),
    }
    assert {name for name in names if f"`{name}`" not in MANUAL} == set()
