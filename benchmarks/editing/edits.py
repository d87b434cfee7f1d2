"""What an edit costs, and how many documents of the topics that it does not name keep their topic."""

import random
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from benchmarks.editing.models import document_topics, labelled, upload
from tests.harness.service import Json, Service

RUNS = {
    "banking": ({"topics": 77}, [["Apple Pay"], ["salary", "employer"], ["Brexit", "Europe"], ["hotel"]]),
    "bbc": ({"topics": 20}, [["airline", "flight", "airbus", "boeing"], ["doping"], ["spam"], ["tsunami"]]),
}


def measure(service: Service, folder: Path) -> Iterator[dict[str, object]]:
    api, chance = service.api, random.Random(0)
    for name, (options, subjects) in RUNS.items():
        model = api.train(upload(api, labelled(folder, name)), **options)
        before, topics = document_topics(api, model), range(options["topics"])
        pairs = [chance.sample(topics, 2) for _ in subjects]
        kinds: dict[str, list[list[Json]]] = {
            "merge": [[{"op": "merge", "topics": pair}] for pair in pairs],
            "split": [[{"op": "split", "topic": topic}] for topic, _ in pairs],
            "remove": [[{"op": "remove", "topic": topic}] for _, topic in pairs],
            "add": [[{"op": "add", "words": words}] for words in subjects],
            "assign": [
                [{"op": "assign", "topic": topic, "document_ids": [str(before.index(other))]}]
                for topic, other in pairs
            ],
        }
        for kind, requests in kinds.items():
            kept, seconds, processor, stored = zip(
                *(_edit(service, model, each, before) for each in requests), strict=True
            )
            yield {
                "Corpus": name,
                "Edit": kind,
                "Least kept": f"{min(kept):.1%}",
                "Median seconds": round(np.median(seconds), 2),
                "Most seconds": round(max(seconds), 2),
                "Median CPU seconds": round(np.median(processor), 2),
                "Median MB": round(np.median(stored) / 1e6, 2),
            }


def _edit(service: Service, model: str, edits: list[Json], before: list) -> tuple[float, ...]:
    """The share of documents that are kept, and the child's seconds, CPU seconds and stored bytes."""
    stored = _stored_bytes(service)
    api, started, used = service.api, time.perf_counter(), processor_seconds(service)
    child = api.finish(api.json(f"/v1/models/{model}/edits", {"edits": edits}))
    seconds, used = time.perf_counter() - started, processor_seconds(service) - used
    touched = {None, *(topic for edit in edits for topic in edit.get("topics", [edit.get("topic")]))}
    pairs = zip(before, document_topics(api, child), strict=True)
    kept = float(np.mean([old == new for old, new in pairs if old not in touched]))
    return kept, seconds, used, _stored_bytes(service) - stored


def _stored_bytes(service: Service) -> int:
    return service.sql("SELECT sum(length(data)) FROM chunks")[0]


def processor_seconds(service: Service) -> float:
    server = psutil.Process(service.server.pid)
    return sum(sum(each.cpu_times()[:2]) for each in [server, *server.children(recursive=True)])
