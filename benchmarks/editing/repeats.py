"""Retraining on the same corpus less one document, which should change nothing."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.corpora import load
from benchmarks.editing.models import document_topics, upload
from tests.harness.service import Service

CORPORA, SEEDS, DOCUMENTS = ("hotels", "banking", "bbc"), (10, 11, 12), 4000


def measure(service: Service, folder: Path) -> Iterator[dict[str, object]]:
    api = service.api
    for name in CORPORA:
        for seed in SEEDS:
            rows = load(folder / f"{name}.jsonl.gz")
            rows = Random(seed).sample(rows, min(len(rows), DOCUMENTS))
            parent = api.train(upload(api, rows), seed=seed)
            child = api.train(upload(api, rows[:-1]), replaces=parent)
            before, after = document_topics(api, parent)[:-1], document_topics(api, child)
            kinds = [change["kind"] for change in api.json(f"/v1/models/{child}")["changes"]]
            yield {
                "Corpus": name,
                "Seed": seed,
                "Documents moved": f"{np.mean(np.array(before) != np.array(after)):.2%}",
                "Topics": api.json(f"/v1/models/{parent}")["options"]["topics"],
                "Added": kinds.count("added"),
                "Retired": kinds.count("retired"),
            }
