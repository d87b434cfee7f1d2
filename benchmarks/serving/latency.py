"""How long one client waits for its tags at 100 topics, beside another checkout.

python -m benchmarks.serving.latency CORPORA_FOLDER CHECKOUT

The two take turns of 32 requests. The figures are those of the median turn.
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.checkouts import serving
from benchmarks.corpora import load
from benchmarks.serving.exports import train
from benchmarks.serving.load import SHAPES, Connection, requests_for
from benchmarks.tables import show
from tests.harness.service import ROOT, Service

ROUNDS = 9


def turn(service: Service, requests: list[bytes]) -> tuple[float, float]:
    """A request's mean milliseconds: until its answer, and of the API's CPU. Needs Linux."""
    connection = Connection(service.port)
    cpu_clock = ~service.server.pid << 3 | 2  # What clock_getcpuclockid(3) gives.
    with connection.socket:
        before = time.clock_gettime(cpu_clock)
        seconds = sum(map(connection.time, requests))
        cpu = time.clock_gettime(cpu_clock) - before
    return 1000 * seconds / len(requests), 1000 * cpu / len(requests)


def main(path: Path, checkout: Path) -> None:
    texts, rows = [row["text"] for row in load(path)], []
    with serving(checkout) as other, serving(ROOT, api_processes=1) as ours:
        for service, options in (other, {}), (ours, {"encoder": "none"}):
            target = {"model_id": train(service, path, 1, **options)}
            service.api.put("/v1/aliases/timed", json=target).raise_for_status()
        for name, shape in SHAPES.items():
            requests = requests_for("/v1/models/timed/tag", texts, *shape)
            turns = [[turn(service, requests) for service in (other, ours)] for _ in range(ROUNDS)]
            (their_wait, their_cpu), (wait, cpu) = np.median(turns, 0)
            rows.append(
                {"Request": name, "Other": their_wait, "Ours": wait, "Other's CPU": their_cpu, "Our CPU": cpu}
            )
    show("Milliseconds a request", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "20ng.jsonl.gz", Path(sys.argv[2]))
