"""The memory that training takes, beside the estimate by which jobs are admitted. Needs Linux.

python -m benchmarks.memory corpus.jsonl.gz [--copies 3 30] [--topics 20 2000] [--options '{"passes": 3}']
"""

import argparse
import json
from itertools import product
from pathlib import Path

import psutil

from benchmarks.corpora import load, write_copies
from benchmarks.processes import peak_megabytes
from engine.training.host import TrainingSize
from tests.harness.backends import until
from tests.harness.service import Json, running
from worker.memory import training_bytes

TAGGED_TEXTS = 200


def measure(rows: list[Json], copies: int, options: Json) -> list[float]:
    """A row of the table, from a runner that has done nothing else."""
    with running() as service:
        corpus_id = service.api.upload(write_copies(rows, copies, service.folder))
        warm_before = len(service.logged('"warm"'))
        service.restart()
        until(lambda: len(service.logged('"warm"')) > warm_before)
        runner = psutil.Process(json.loads(service.logged('"warm"')[-1])["runner"])
        idle = runner.memory_info().rss / 1e6
        accepted = service.api.json("/v1/models", {"corpus_id": corpus_id, **options})
        path = f"/v1/models/{service.api.finish(accepted, seconds=24 * 3600)}"
        figures, peak = service.api.json(path)["figures"], peak_megabytes(runner.pid)
        for row in rows[:TAGGED_TEXTS]:
            service.api.json(f"{path}/tag", {"documents": [row["text"]]})
        server = psutil.Process(service.server.pid)
        others = [each for each in (server, *server.children(recursive=True)) if each != runner]
        held = max(each.memory_info().rss for each in others) / 1e6
    size = TrainingSize(figures["words"], options["topics"], figures["documents"])
    estimate = training_bytes(size, len(figures["devices"])) / 1e6
    return [
        *size[:3],
        figures["tokens"],
        idle,
        peak,
        peak - idle,
        estimate,
        held,
        sum(figures["seconds"].values()),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1], help="of the corpus")
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 500, 2000])
    parser.add_argument("--options", type=json.loads, default={"passes": 3}, help="of training, as JSON")
    given = parser.parse_args()
    rows = load(given.corpus)
    runner = "Idle, MB | Peak, MB | The job's, MB | Estimate, MB"
    print(f"| Words | Topics | Documents | Tokens | {runner} | An API process, MB | Seconds |")
    print("|--:" * 10 + "|")
    for copies, topics in product(given.copies, given.topics):
        row = measure(rows, copies, {"encoder": "none"} | given.options | {"topics": topics})
        print("".join(f"| {value:,.0f} " for value in row) + "|", flush=True)


if __name__ == "__main__":
    main()
