"""Jobs through three workers, while workers are killed and Redis is flushed at random.

python -m benchmarks.faults [--jobs 100]
"""

import argparse
import random
import sys
import time
from collections import Counter
from contextlib import suppress

import numpy as np
import psutil

from tests.harness.backends import until
from tests.harness.service import SAMPLE, Json, Service, running

WORKERS, SEEDS = 3, 3
OPTIONS = {"topics": 6, "passes": 300, "encoder": "none"}
SETTINGS = {"checkpoint_seconds": 0.1}
FAULTS = ["worker killed", "job's process killed", "worker told to stop", "Redis flushed"]

# The database itself notes every write to a job that ends it or comes after its end.
NOTE_ENDINGS = """
CREATE TABLE endings (job_id text);
CREATE FUNCTION note_ending() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NULL; END';
CREATE TRIGGER ending AFTER UPDATE ON jobs FOR EACH ROW
    WHEN (NEW.finished_at IS NOT NULL) EXECUTE FUNCTION note_ending()
"""


def strike(service: Service, fault: str, chance: random.Random) -> None:
    """Cause one fault."""
    worker = chance.choice(service.keep_workers(WORKERS))
    if fault == "worker killed":
        service.kill(worker)
    elif fault == "worker told to stop":
        worker.terminate()
        worker.wait()
    elif fault == "Redis flushed":
        service.redis.client.flushall()
    else:
        for child in psutil.Process(worker.pid).children():
            with suppress(psutil.NoSuchProcess):
                child.kill()
    service.keep_workers(WORKERS)


def contents(service: Service, model_id: str) -> list[np.ndarray]:
    """A model's Φ, and its stored documents' θ."""
    documents = service.api.json(f"/v1/models/{model_id}/documents", limit=1000)["items"]
    return [service.api.phi(model_id), np.array([document["theta"] for document in documents])]


def run(service: Service, jobs: int, pause: float, seed: int) -> tuple[Json, bool]:
    """The figures of one run, and whether nothing was lost, damaged or left behind."""
    api, chance, faults = service.api, random.Random(seed), Counter[str]()
    corpus_id = api.upload(SAMPLE)
    expected = [contents(service, api.train(corpus_id, seed=n, **OPTIONS)) for n in range(SEEDS)]
    service.sql(NOTE_ENDINGS)
    started = time.monotonic()
    models = [
        api.json("/v1/models", {"corpus_id": corpus_id, "seed": n % SEEDS, **OPTIONS}) for n in range(jobs)
    ]
    while (
        service.sql("SELECT 1 FROM jobs WHERE finished_at IS NULL")
        and time.monotonic() < started + 60 + 3 * pause * jobs
    ):
        time.sleep(chance.uniform(0, 2 * pause))
        strike(service, fault := chance.choice(FAULTS), chance)
        faults[fault] += 1
    seconds, endings = time.monotonic() - started, Counter(service.sql("SELECT job_id FROM endings"))
    ended = [api.json(f"/v1/jobs/{model['job_id']}") for model in models]
    checks = {
        "ended exactly once": sum(endings[job["id"]] == 1 for job in ended),
        "succeeded": sum(job["status"] == "succeeded" for job in ended),
        "Φ and θ as in an undisturbed run": sum(
            job["status"] == "succeeded"
            and all(map(np.array_equal, contents(service, job["subject_id"]), expected[n % SEEDS]))
            for n, job in enumerate(ended)
        ),
    }
    # Folders for the corpus and its upload, and one for each model.
    until(lambda: service.sql("SELECT count(*) FROM folders") == [2 + SEEDS + checks["succeeded"]], 60, 0.5)
    again = sum(job["attempt"] > 1 for job in ended)
    figures = {
        "jobs": jobs,
        **checks,
        "interrupted and run again": again,
        "most attempts at one job": max(job["attempt"] for job in ended),
        **Counter(job["error"]["detail"] for job in ended if job["error"]),
        **faults,
        "seconds": round(seconds),
    }
    return figures, set(checks.values()) == {jobs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--pause", type=float, default=3, help="mean seconds between faults")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with running(production=True, workers=WORKERS, **SETTINGS) as service:
        figures, passed = run(service, **vars(options))
    print("| Fault run | Count |\n|---|---|", *(f"| {name} | {n} |" for name, n in figures.items()), sep="\n")
    sys.exit(0 if passed else "A job was lost, repeated or damaged.")


if __name__ == "__main__":
    main()
