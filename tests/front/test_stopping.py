"""Watching and cancelling a job. These run last, since a cancelled job costs the worker its warm runner."""

import json
import signal

from playwright.sync_api import expect

from tests.harness.backends import until
from tests.harness.service import SAMPLE

ENDLESS = {"topics": 6, "passes": 10_000, "track": True}


def test_the_dashboard_shows_curves_grow_and_cancels(keyed, sample_model, page, visit):
    model = keyed.api.json("/v1/models", {"corpus_id": sample_model["corpus_id"], **ENDLESS})
    visit(f"models/{model['id']}")
    expect(page.get_by_role("status")).to_contain_text("Learning topics: pass")
    curve = page.get_by_role("img", name="Coherence")
    points = "canvas => Chart.getChart(canvas)?.data.labels.length ?? 0"
    first = until(lambda: curve.evaluate(points))
    until(lambda: curve.evaluate(points) > first)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("status")).to_contain_text("cancelled")
    assert keyed.api.wait(model["job_id"])["status"] == "cancelled"


def test_cancel_and_ctrl_c_end_a_job(keyed, sample_model, start, contopic):
    training = start("train", SAMPLE, "--options", json.dumps(ENDLESS))
    newest = lambda: keyed.api.json("/v1/jobs", limit=1)["items"][0]  # noqa: E731
    running = until(
        lambda: (job := newest())["progress"]["stage"] == "training" and not job["finished_at"] and job
    )
    queued = keyed.api.json("/v1/models", {"corpus_id": sample_model["corpus_id"]})["job_id"]
    contopic("cancel", queued)
    training.send_signal(signal.SIGINT)
    assert f"{running['id']} is cancelled" in training.communicate()[1]
    assert training.returncode == 1
    assert [keyed.api.wait(job)["status"] for job in (queued, running["id"])] == ["cancelled"] * 2
    assert "already succeeded" in contopic("cancel", sample_model["job_id"], status=1)[1]
