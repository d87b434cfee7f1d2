"""Six months in which subjects come and go, each with a model that replaces the one before."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.editing.calendar import Ledger, months_of
from benchmarks.editing.models import document_topics, labelled, upload
from tests.harness.service import Service

# The first month's options; later months send none.
RUNS = {"banking": {"topics": 58}, "bbc": {"topics": 12, "encoder": "none"}}
SEEDS = 10, 11, 12


def measure(service: Service, folder: Path) -> Iterator[dict[str, object]]:
    api = service.api
    for name, first in RUNS.items():
        for seed in SEEDS:
            ledger, options = Ledger(), first
            for rows in months_of(labelled(folder, name), seed):
                model = api.train(upload(api, rows), **options)
                topics = api.json(f"/v1/models/{model}/topics")["items"]
                retired = [topic["index"] for topic in topics if topic["retired"]]
                ledger.note([row["label"] for row in rows], document_topics(api, model), retired)
                options = {"replaces": model}
            last = f"{len(topics) - len(retired)} of {len(topics)}"
            yield {"Corpus": name, "Seed": seed, **ledger.figures(), "Indexes in use at the end": last}
