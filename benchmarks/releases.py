"""A corpus from the upload to the first answer, beside another checkout, such as the last release's.

python -m benchmarks.releases 20ng.jsonl.gz CHECKOUT [--topics 100] [--rounds 5]

Both services have default settings, and take turns. Each round uploads the file anew, so nothing is reused.
"""

import argparse
import time
from pathlib import Path
from statistics import median

from benchmarks.checkouts import serving
from benchmarks.tables import seconds, show
from tests.harness.service import ROOT, Api

# Time for a service to end what it does in the background, before the other is timed.
PAUSE_SECONDS = 2


def journey(api: Api, source: Path | list[str], **options: int) -> dict[str, float]:
    """The seconds of each stage from the upload to the first answer of `tag`."""
    began = time.perf_counter()
    corpus_id = api.upload(source)
    read = time.perf_counter()
    model = f"/v1/models/{api.train(corpus_id, **options)}"
    answering = seconds(lambda: api.json(f"{model}/tag", {"documents": ["The team won the game."]}))
    total = time.perf_counter() - began
    stages = api.json(model)["figures"]["seconds"]
    return {"upload and read": read - began, **stages, "first answer": answering, "all": total}


def main(corpus: Path, checkout: Path, topics: int, rounds: int) -> None:
    with serving(checkout) as other, serving(ROOT) as ours:
        runs: dict[str, list[dict[str, float]]] = {"Other": [], "Ours": []}
        for _ in range(1 + rounds):
            for service, own in zip((other, ours), runs.values(), strict=True):
                own.append(journey(service.api, corpus, topics=topics))
                time.sleep(PAUSE_SECONDS)
    rows = [
        {"Checkout": name} | {stage: median(run[stage] for run in own[1:]) for stage in own[0]}
        for name, own in runs.items()
    ]
    show(f"Medians of {rounds} rounds: {rows[0]['all'] / rows[1]['all']:.2f} times as fast", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--topics", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=5)
    main(**vars(parser.parse_args()))
