"""Six months in which subjects come and go. The first model's topics are named."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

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
            ledger, options, stayed, had = Ledger(), first, [], set()
            for rows in months_of(labelled(folder, name), seed):
                model = api.train(upload(api, rows), **options)
                topics = api.json(f"/v1/models/{model}/topics")["items"]
                retired = [topic["index"] for topic in topics if topic["retired"]]
                found, named = document_topics(api, model), {t["index"] for t in topics if t["named"]}
                ledger.note([row["label"] for row in rows], found, retired)
                if parent := options.get("replaces"):
                    earlier = topics_of_texts(api, str(parent), [row["text"] for row in rows])
                    texts = zip(earlier, found, rows, strict=True)
                    stayed += [(old == new, row["label"] in had) for old, new, row in texts if old in named]
                for topic in () if parent else ledger.first:
                    api.patch(f"/v1/models/{model}/topics/{topic}", json={"label": f"Named {topic}"})
                options, had = {"replaces": model}, {row["label"] for row in rows}
            last = f"{len(topics) - len(retired)} of {len(topics)}"
            figures = ledger.figures() | {
                "Texts that stay in a named topic": f"{mean(stays for stays, _ in stayed):.1%}",
                "Of last month's subjects": f"{mean(stays for stays, is_old in stayed if is_old):.1%}",
            }
            yield {"Corpus": name, "Seed": seed, **figures, "Indexes in use at the end": last}
