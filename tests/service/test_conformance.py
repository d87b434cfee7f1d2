"""A short Schemathesis run; `python -m tests.harness.conformance` is the long one."""

from tests.harness import conformance
from tests.harness.service import running


def test_the_examples_get_answers_that_fit_the_openapi_document():
    with running() as service:
        assert conformance.run(service, ["--phases", "examples"]) == 0
