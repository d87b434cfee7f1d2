import pytest

from tests.harness.backends import until
from tests.serving.conftest import agree, refused  # noqa: F401


@pytest.fixture
def busy(api, corpus_id):
    """A training job that keeps the only worker until it is cancelled."""
    endless = {"corpus_id": corpus_id, "topics": 2, "passes": 10_000}
    accepted = api.json("/v1/models", endless)
    until(lambda: api.json(f"/v1/jobs/{accepted['job_id']}")["progress"]["stage"] == "training")
    yield accepted
    api.json(f"/v1/jobs/{accepted['job_id']}/cancel", {})
