"""Six months in which subjects come and go. The first model's topics are named."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.editing.calendar import Ledger, months_of
from benchmarks.editing.models import document_topics, labelled, topics_of_texts, upload
from tests.harness.service import Service

# The first month's options; later months send none.
RUNS = {"banking": {"topics": 58}, "bbc": {"topics": 12, "encoder": "none"}}
SEEDS = 10, 11, 12


def measure(service: Service, folder: Path) -> Iterator[dict[str, object]]:
    api = service.api
    for name, first in RUNS.items():
        for seed in SEEDS:
            ledger, options, given, stayed = Ledger(), first, 0, 0
            for rows in months_of(labelled(folder, name), seed):
                model = api.train(upload(api, rows), **options)
                topics = api.json(f"/v1/models/{model}/topics")["items"]
                retired = [topic["index"] for topic in topics if topic["retired"]]
                found, named = document_topics(api, model), {t["index"] for t in topics if t["named"]}
                ledger.note([row["label"] for row in rows], found, retired)
                if parent := options.get("replaces"):
                    earlier = topics_of_texts(api, str(parent), [row["text"] for row in rows])
                    kept = [old == new for old, new in zip(earlier, found, strict=True) if old in named]
                    given, stayed = given + len(kept), stayed + sum(kept)
                for topic in () if parent else ledger.first:
                    api.patch(f"/v1/models/{model}/topics/{topic}", json={"label": f"Named {topic}"})
                options = {"replaces": model}
            last = f"{len(topics) - len(retired)} of {len(topics)}"
            figures = ledger.figures() | {"Texts that stay in a named topic": f"{stayed / given:.1%}"}
            yield {"Corpus": name, "Seed": seed, **figures, "Indexes in use at the end": last}
