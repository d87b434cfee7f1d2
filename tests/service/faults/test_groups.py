"""One job on several workers, on Postgres and Redis."""

import io
import json
import os
from contextlib import suppress

import numpy as np
import psutil
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

from tests.harness import backends
from tests.harness.backends import until
from tests.harness.service import running

SUBJECTS = ["cat dog pet fur paw", "loan cash debt rate fund", "rain wind snow frost cloud"]
OPTIONS = {"topics": 3, "encoder": "none"}


@pytest.fixture(scope="module")
def service(require):
    require(backends.installed(), "Postgres and Redis")
    settings = {"worker_address": "127.0.0.1", "lease_seconds": 3, "checkpoint_seconds": 0}
    with running(production=True, **settings) as service:
        yield service


@pytest.fixture(scope="module")
def corpus_id(service):
    """Three parts, each with a word of its own, so that no worker sees the whole vocabulary."""
    random = np.random.default_rng(0)
    words = [f"{subject} bank week report".split() for subject in SUBJECTS]
    own = ["apple", "river", "piano"]
    return service.api.upload(
        [" ".join([*random.choice(words[n % 3], 8), own[n // 1000]]) for n in range(2500)]
    )


def order(service, corpus_id, **options):
    return service.api.json("/v1/models", {"corpus_id": corpus_id, **OPTIONS, **options})


def tags(service, model_id):
    export = service.api.get(f"/v1/models/{model_id}/exports/tags", params={"format": "parquet", "top": 1})
    return pq.read_table(io.BytesIO(export.raise_for_status().content)).to_pydict()


def started(service, accepted, attempt=1):
    """The runners of an attempt, by rank."""
    lines = (json.loads(line) for line in service.logged("job started") if line.endswith("}"))
    own = [each for each in lines if (each["job_id"], each["attempt"]) == (accepted["job_id"], attempt)]
    return {each["rank"]: psutil.Process(each["runner"]) for each in own}


def processes_of(worker):
    """The living processes of a worker, which has a process group of its own."""
    for process in psutil.Process().children(recursive=True):
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            if os.getpgid(process.pid) == worker.pid and process.status() != psutil.STATUS_ZOMBIE:
                yield process


def test_groups_wait_without_holding_workers_and_train_the_same_model(service, corpus_id):
    api = service.api
    waiting = [order(service, corpus_id, workers=2), order(service, corpus_id, workers=2, seed=1)]
    # Other text settings, in name only, so that the groups do not take this model's encoding.
    alone = api.train(corpus_id, **OPTIONS, vocabulary={"max_words": 99})
    job = f"/v1/jobs/{waiting[0]['job_id']}"
    until(lambda: "There are 1 now" in api.json(job)["waiting_for"])
    assert api.json(job)["attempt"] == 0

    service.keep_workers(2)
    together, _ = map(api.finish, waiting)
    models = [api.json(f"/v1/models/{each}") for each in (alone, together)]
    assert [model["figures"]["workers"] for model in models] == [1, 2]
    assert models[0]["figures"]["perplexity"] == pytest.approx(models[1]["figures"]["perplexity"], 1e-4)
    assert_allclose(api.phi(together), api.phi(alone), atol=1e-5)
    expected, found = tags(service, alone), tags(service, together)
    assert_allclose(found.pop("p_1"), expected.pop("p_1"), atol=1e-3)
    assert found == expected
    reports = [api.json(f"/v1/models/{each}/quality")["documents"] for each in (alone, together)]
    assert reports[0]["total"] == reports[1]["total"] == 2500

    regularizers = [{"name": "background"}, {"name": "semantic_homogeneity"}]
    options = {"continue_from": alone, "topics": 4, "regularizers": regularizers}
    children = [api.finish(order(service, corpus_id, workers=count, **options)) for count in (1, 2)]
    assert_allclose(*map(api.phi, children), atol=1e-5)


def test_a_group_refuses_what_one_worker_would(service, corpus_id):
    service.keep_workers(2)
    accepted = order(
        service, corpus_id, workers=2, regularizers=[{"name": "seed_words", "words": [["zebra"]]}]
    )
    job = service.api.wait(accepted["job_id"])
    assert (job["attempt"], job["error"]["status"]) == (1, 422)
    assert "zebra" in job["error"]["detail"]


def test_a_job_resumes_when_a_member_dies_in_a_pass_and_does_not_return(service, corpus_id):
    workers, options = service.keep_workers(2), {"passes": 150}
    expected = service.api.phi(service.api.train(corpus_id, **OPTIONS, **options))
    accepted = order(service, corpus_id, workers=2, **options)
    follower = until(lambda: started(service, accepted).get(1))
    until(
        lambda: service.sql("SELECT checkpoint FROM jobs WHERE id = :id", id=accepted["job_id"])[0], pause=0
    )
    follower.suspend()
    [worker] = [each for each in workers if each.pid == os.getpgid(follower.pid)]
    listening = [each for own in processes_of(worker) for each in own.net_connections() if not each.raddr]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    service.kill(worker)

    assert_allclose(service.api.phi(service.api.finish(accepted)), expected, atol=1e-5)
    events = service.api.json(f"/v1/jobs/{accepted['job_id']}/events", limit=1000)["items"]
    assert next(event["done"] for event in events if event["attempt"] == 2) > 1


def test_an_embedded_service_refuses_a_group_at_once(embedded, refused):
    request = {"corpus_id": "corpus_0", "workers": 2}
    refused(embedded.api.post("/v1/models", json=request), 422, "one worker")


def test_a_group_with_batches_is_refused_at_once(service, refused):
    request = {"corpus_id": "corpus_0", "workers": 2, "batches": {}}
    refused(service.api.post("/v1/models", json=request), 422, "batches")


@pytest.mark.parametrize(
    ("address", "cause"), [("0.0.0.0", "the one address"), ("192.0.2.1", "Cannot listen")]
)
def test_a_worker_refuses_an_address_that_is_not_its_machines(service, monkeypatch, address, cause):
    monkeypatch.setitem(service.settings, "worker_address", address)
    assert service.spawn("worker").wait(60) == 1
    assert service.logged(cause)
