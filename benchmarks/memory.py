"""The memory that training takes, beside the estimate by which jobs are admitted. Needs Linux.

python -m benchmarks.memory corpus.jsonl.gz [--copies 1] [--topics 20 2000] [--options '{"passes": 3}']
"""

import argparse
import json
from pathlib import Path

import psutil

from benchmarks.corpora import load
from benchmarks.processes import peak_megabytes
from engine.training.size import TrainingSize
from tests.harness.backends import until
from tests.harness.service import Json, running
from worker.memory import training_bytes


def measure(texts: list[str], options: Json) -> list[float]:
    """A row of the table, from a runner that has done nothing else."""
    with running() as service:
        corpus_id = service.api.upload(texts)
        warm_before = len(service.logged('"warm"'))
        service.restart()
        until(lambda: len(service.logged('"warm"')) > warm_before)
        children = psutil.Process(service.server.pid).children()
        [runner] = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        idle = runner.memory_info().rss / 1e6
        figures = service.api.json(f"/v1/models/{service.api.train(corpus_id, **options)}")["figures"]
        peak = peak_megabytes(runner.pid)
    characters = 0 if options["encoder"] == "none" else sum(map(len, texts))
    size = TrainingSize(
        figures["words"], options["topics"], figures["documents"], figures["tokens"], characters
    )
    return [*size[:4], idle, peak, peak - idle, training_bytes(size, len(figures["devices"])) / 1e6]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--copies", type=int, default=1, help="of the corpus")
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 500, 2000])
    parser.add_argument("--options", type=json.loads, default={"passes": 3}, help="of training, as JSON")
    given = parser.parse_args()
    texts = [row["text"] for row in load(given.corpus)] * given.copies
    print("| Words | Topics | Documents | Tokens | Idle, MB | Peak, MB | The job's, MB | Estimate, MB |")
    print("|--:" * 8 + "|")
    for topics in given.topics:
        row = measure(texts, {"encoder": "none"} | given.options | {"topics": topics})
        print("".join(f"| {value:,.0f} " for value in row) + "|", flush=True)


if __name__ == "__main__":
    main()
