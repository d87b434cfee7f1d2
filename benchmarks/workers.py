"""One job on one worker and on several, each pinned to a core of its own. Needs Linux, Postgres and Redis.

python -m benchmarks.workers corpus.jsonl.gz [--copies 10] [--workers 2] [--options '{"topics": 100}']
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np

from benchmarks.corpora import load, write_copies
from tests.harness.backends import until
from tests.harness.service import Json, Service, running


def start_workers(service: Service, count: int) -> None:
    """A process inherits its parent's cores."""
    cores = sorted(os.sched_getaffinity(0))
    for core in cores[:count]:
        os.sched_setaffinity(0, [core])
        service.spawn("worker")
    os.sched_setaffinity(0, cores)
    until(lambda: len(service.logged('"warm"')) == count, 120)


def train(service: Service, corpus_id: str, options: Json, run: int) -> tuple[Json, np.ndarray]:
    """The figures and Φ. Each run names a stop word of its own, or it would take the last one's encoding."""
    model_id = service.api.train(corpus_id, **options, vocabulary={"extra_stop_words": [f"stopword{run}"]})
    return service.api.json(f"/v1/models/{model_id}")["figures"], service.api.phi(model_id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--copies", type=int, default=10, help="of the corpus")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--options", type=json.loads, default={"topics": 100}, help="of training, as JSON")
    given = parser.parse_args()
    rows = load(given.corpus)
    with running(production=True, workers=0, worker_address="127.0.0.1") as service:
        start_workers(service, given.workers)
        corpus_id = service.api.upload(write_copies(rows, given.copies, service.folder))
        # The first run is not timed: each worker compiles, loads any encoder, and starts its second runner.
        counts = given.workers, 1, given.workers
        _, *found = (
            train(service, corpus_id, given.options | {"workers": n}, run) for run, n in enumerate(counts)
        )
    for figures, _ in found:
        stages = ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in figures["seconds"].items())
        print(f"{figures['workers']} worker(s): {sum(figures['seconds'].values()):.1f} s ({stages})")
    (alone, phi), (together, other) = found
    print(f"{alone['documents']:,} documents, {alone['tokens']:,} tokens, {alone['passes']} passes")
    print(f"{sum(alone['seconds'].values()) / sum(together['seconds'].values()):.2f} times as fast")
    print(f"The topics' p(w|t) differ by at most {abs(phi - other).sum(0).max() / 2:.1e} of their mass")


if __name__ == "__main__":
    main()
