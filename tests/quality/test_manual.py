"""What docs/quality.md shows must work."""

import re
from pathlib import Path

import numpy as np
import pytest

from app.quality.comparisons import ComparisonRequest
from app.quality.evaluations import EvaluationRequest
from app.quality.routes import Quality, TopicQuality
from engine.quality.options import BUILT_IN
from tests.harness.examples import example_request

MANUAL = (Path(__file__).parents[2] / "docs" / "quality.md").read_text()


def test_the_example_of_an_installed_measure_runs(customised, pets_and_finance):
    api, measure = customised.api, example_request("quality.md")
    model_id = api.train(api.upload(pets_and_finance), topics=2)
    path = f"/v1/models/{model_id}/evaluations"
    [result] = api.json(f"/v1/evaluations/{api.finish(api.json(path, {'measures': [measure]}))}")["results"]
    expected = np.sort(api.phi(model_id), axis=0)[-measure["parameters"]["words"] :].sum(axis=0)
    assert [topic["top_mass"] for topic in result["topics"]] == pytest.approx(expected)
    assert result["top_mass"] == pytest.approx(expected.mean())
    refused = api.json(path, {"measures": [measure | {"parameters": {"colour": 1}}]})
    assert "colour" in api.wait(refused["job_id"])["error"]["detail"]


def test_the_example_requests_are_valid():
    evaluation, comparison = re.findall("--json '(.*?)'", MANUAL, re.DOTALL)
    assert len(EvaluationRequest.model_validate_json(evaluation).measures) == 3
    assert ComparisonRequest.model_validate_json(comparison).topics == [10, 20, 40]


def test_every_measure_and_figure_is_described():
    names = {*BUILT_IN, *Quality.model_fields, *TopicQuality.model_fields} - {"model_id", "index"}
    assert {name for name in names if f"`{name}`" not in MANUAL} == set()
