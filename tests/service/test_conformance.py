"""A short Schemathesis run; `python -m tests.harness.conformance` is the long one."""

from tests.harness import conformance


def test_the_examples_get_answers_that_fit_the_openapi_document(embedded):
    status = conformance.run(embedded, ["--phases", "examples"])
    for job in embedded.api.json("/v1/jobs")["items"]:  # Later tests would wait behind those of the examples.
        if not job["finished_at"]:
            embedded.api.json(f"/v1/jobs/{job['id']}/cancel", {})
    assert status == 0
