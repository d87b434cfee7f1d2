"""Adding, erasing, training and reading at once, with kills in between. The benchmark runs it for longer."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import httpx

from tests.growing.conftest import OPTIONS, Desk, ticket, tickets
from tests.harness.backends import until

BATCH, PATIENCE_SECONDS = 10, 600


def persistently(desk, path, body, key):
    """Send a request until the service, which may be dead just now, has accepted it."""

    def attempt():
        with suppress(httpx.TransportError):
            response = desk.api.post(path, json=body, headers={"Idempotency-Key": f"{desk.corpus_id} {key}"})
            return response.status_code != 503 and response.raise_for_status().json()

    return until(attempt, PATIENCE_SECONDS, 0.05)


def has_ended(desk, accepted):
    with suppress(httpx.TransportError):
        job = desk.api.json(f"/v1/jobs/{accepted['job_id']}", wait=1)
        assert job["status"] not in ("failed", "cancelled"), job
        return job["finished_at"]


def add_batches(desk, batches):
    """Each batch has ten new tickets, the last five of the batch before, and a new version of t1."""
    for batch in range(batches):
        first = 100 + BATCH * batch
        documents = [*tickets(range(max(first - 5, 100), first + BATCH)), ticket(1, version=batch)]
        accepted = persistently(desk, f"{desk.corpus}/documents", {"documents": documents}, f"add {batch}")
        until(lambda accepted=accepted: has_ended(desk, accepted), PATIENCE_SECONDS)


def keep_ordering(desk, path, bodies, done):
    """The number of these requests that were made, one after another, until the adding was done."""
    made = 0
    for body in bodies:
        accepted = persistently(desk, path, body, f"{path} {made}")
        until(lambda accepted=accepted: has_ended(desk, accepted), PATIENCE_SECONDS)
        made += 1
        if done.wait(0.3):
            break
    return made


def keep_reading(desk, paths, done):
    """Every answer has each document once, and each batch whole or not at all."""
    answers = 0
    while not done.wait(0.05):
        with suppress(httpx.TransportError):
            response = desk.api.get(f"{random.choice(paths)}/documents", params={"limit": 1000})
            if "retry-after" not in response.headers:
                numbers = [int(item["id"][1:]) for item in response.raise_for_status().json()["items"]]
                added = [number for number in numbers if number >= 100]
                assert len(set(numbers)) == len(numbers)
                assert (added, len(added) % BATCH, 1 in numbers) == ([*range(100, 100 + len(added))], 0, True)
                answers += 1
    return answers


def wait_for_number(service, desk, number, adding):
    query = "SELECT next_number FROM corpora WHERE id = :id"
    until(lambda: adding.done() or service.sql(query, id=desk.corpus_id)[0] > number, PATIENCE_SECONDS, 0.05)


def kill_and_restart(service):
    if "database_url" in service.settings:
        workers = service.keep_workers(1)
        service.kill(workers[0])
        service.redis.client.flushall()
        service.keep_workers(len(workers))
    else:
        service.kill(service.server)
        service.start()


def run(service, batches, kills, seed=0):
    """Raises if any document is lost or doubled. Deletes what it made, and counts what happened."""
    desk, done, chance = Desk(service.api, tickets(range(100))), Event(), random.Random(seed)
    unaliased = f"/v1/models/{service.api.train(desk.corpus_id, **OPTIONS, seed=1)}"
    erasures = ({"ids": [f"t{number}"]} for number in range(2, 70))
    trainings = [{"corpus_id": desk.corpus_id, **OPTIONS}] * 1000
    counts = Counter()
    with ThreadPoolExecutor(4) as pool:
        adding = pool.submit(add_batches, desk, batches)
        others = {
            "erasures": pool.submit(keep_ordering, desk, f"{desk.corpus}/deletions", erasures, done),
            "trainings": pool.submit(keep_ordering, desk, "/v1/models", trainings, done),
            "answers": pool.submit(keep_reading, desk, [desk.corpus, desk.model, unaliased], done),
        }
        try:
            for kill in range(1, kills + 1):
                wait_for_number(service, desk, 100 + BATCH * (batches * kill // (kills + 1)), adding)
                time.sleep(chance.uniform(0, 0.3))
                kill_and_restart(service)
            adding.result()
        finally:
            done.set()
        counts.update({name: future.result() for name, future in others.items()})
    expected = [0, 1, *range(2 + counts["erasures"], 100 + BATCH * batches)]
    models = service.api.json("/v1/models", corpus_id=desk.corpus_id)["items"]
    for path in desk.corpus, *(f"/v1/models/{model['id']}" for model in models):
        assert sorted(int(id[1:]) for id in desk.ids(path)) == expected
    assert service.api.json(f"{desk.corpus}/documents/t1")["meta"]["version"] == batches - 1
    service.api.delete(f"/v1/aliases/{desk.alias}").raise_for_status()
    for path in *(f"/v1/models/{model['id']}" for model in models), desk.corpus:
        service.api.delete(path).raise_for_status()
    [lost] = service.sql("SELECT sum(failures) FROM jobs")
    return {"batches": batches, "kills": kills, **counts, "attempts cut short": lost}
