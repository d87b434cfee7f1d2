"""Progress, events, cancelling and retried requests."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.service import SAMPLE

STREAM = {"Accept": "text/event-stream"}

pytestmark = pytest.mark.both_databases


@pytest.fixture(scope="module")
def trained(api):
    options = {"passes": 6, "holdout": 0.2, "track": True, "encoder": "none"}
    accepted = api.json("/v1/models", {"corpus_id": api.upload(SAMPLE), **options})
    return api.wait(accepted["job_id"])


def payloads(lines):
    return (json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: "))


def test_events_give_the_figures_pass_by_pass(api, trained):
    first = api.json(f"/v1/jobs/{trained['id']}/events", limit=4)
    rest = api.json(f"/v1/jobs/{trained['id']}/events", after=first["next"])
    events = first["items"] + rest["items"]
    assert [(event["done"], event["total"]) for event in events] == [(n, 6) for n in range(1, 7)]
    assert all(event["perplexity"] > 1 and "coherence" in event for event in events)
    assert (trained["progress"]["done"], trained["progress"]["total"], rest["next"]) == (6, 6, None)


def test_a_stream_resumes_and_ends_with_the_job(api, trained):
    response = api.get(f"/v1/jobs/{trained['id']}/events", headers=STREAM | {"Last-Event-ID": "4"})
    *events, end = payloads(response.text.splitlines())
    assert [event["id"] for event in events] == [5, 6]
    assert end == trained


def test_a_cancelled_job_ends_its_stream_and_frees_the_worker(api, busy, corpus_id):
    job = f"/v1/jobs/{busy['job_id']}"
    with api.stream("GET", f"{job}/events", headers=STREAM) as response:
        events = payloads(response.iter_lines())
        assert next(events)["seconds_left"] > 0
        assert api.json(f"{job}/cancel", {})["status"] == "cancelled"
        assert list(events)[-1]["status"] == "cancelled"
    api.train(corpus_id, topics=2)
    assert api.json(job)["progress"]["done"] < 10_000
    assert api.get(f"/v1/models/{busy['id']}/topics").status_code == 409
    assert api.delete(f"/v1/models/{busy['id']}").status_code == 204


def test_cancelling_an_ended_job_changes_nothing(api, trained):
    assert api.json(f"/v1/jobs/{trained['id']}/cancel", {}) == trained


def test_a_job_stays_in_its_queue(production, pets_and_finance):
    api = production.api
    corpus_id = api.upload(pets_and_finance)
    waiting = api.json("/v1/models", {"corpus_id": corpus_id, "queue": "gpu"})
    api.train(corpus_id, topics=2)
    job = api.json(f"/v1/jobs/{waiting['job_id']}")
    assert job["status"] == "queued"
    assert "contopic worker --queue gpu" in job["waiting_for"]
    assert 'contopic_oldest_queued_seconds{kind="train",queue="gpu"}' in api.get("/metrics").text
    api.json(f"/v1/jobs/{waiting['job_id']}/cancel", {})


def test_retries_with_one_key_create_one_model(api, corpus_id):
    headers, request = {"Idempotency-Key": str(uuid.uuid4())}, {"corpus_id": corpus_id, "topics": 2}
    before = len(api.json("/v1/models", limit=1000)["items"])
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: api.post("/v1/models", json=request, headers=headers), range(8)))
    assert {(answer.status_code, answer.text) for answer in answers} == {(202, answers[0].text)}
    assert len(api.json("/v1/models", limit=1000)["items"]) == before + 1
    other = api.post("/v1/models", json=request | {"topics": 3}, headers=headers)
    assert other.status_code == 422
    assert "Idempotency-Key" in other.json()["detail"]


def test_a_retried_upload_creates_one_corpus(api):
    headers = {"Idempotency-Key": str(uuid.uuid4())}
    first, again, other = (
        api.post("/v1/corpora?filename=a.txt", content=text, headers=headers)
        for text in ("cat", "cat", "dog")
    )
    assert (first.status_code, again.json(), other.status_code) == (202, first.json(), 422)


def test_a_request_waits_for_a_job_but_no_longer_than_it_says(api, busy, corpus_id):
    queued = api.json("/v1/models", {"corpus_id": corpus_id, "topics": 2})
    assert api.json(f"/v1/jobs/{queued['job_id']}", wait=1)["status"] == "queued"
    api.json(f"/v1/jobs/{busy['job_id']}/cancel", {})
    assert api.json(f"/v1/jobs/{queued['job_id']}", wait=100)["status"] == "succeeded"


def test_short_jobs_pass_a_training_and_the_others_say_what_they_wait_for(api, model_id, busy, corpus_id):
    first, second = (api.json("/v1/models", {"corpus_id": corpus_id, "topics": 2}) for _ in range(2))
    last = api.json("/v1/models", {"corpus_id": corpus_id, "continue_from": first["id"]})
    other_corpus = api.upload(["cat dog", "loan cash"])
    api.finish(api.json(f"/v1/models/{model_id}/taggings", {"corpus_id": other_corpus}))
    jobs = {job["id"]: job for job in api.json("/v1/jobs")["items"]}
    waits = [jobs[each["job_id"]]["waiting_for"] for each in (busy, first, second, last)]
    for each in last, second, first:
        api.json(f"/v1/jobs/{each['job_id']}/cancel", {})
    worker = f"A worker of the cpu queue. Running now: {busy['job_id']} (train)."
    assert waits == [
        None,
        worker,
        f"{worker} Older jobs in the queue: 1.",
        f"The result of {first['job_id']} (train).",
    ]
    assert jobs[busy["job_id"]]["status"] == "running"
