"""Discoveries in a month with three new subjects, each 3% of it, and in a month with none."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.editing.models import labelled, upload
from tests.harness.service import Api, Service

TRAINING, MONTH, PLANTED, PLANTED_SHARE = 4000, 2000, 3, 0.03
CORPORA, SEEDS = ("banking", "stack", "20ng"), (10, 11, 12)


def measure(service: Service, folder: Path) -> Iterator[dict[str, object]]:
    api = service.api
    for name in CORPORA:
        for seed in SEEDS:
            chance, rows = random.Random(seed), labelled(folder, name)
            chance.shuffle(rows)
            new = chance.sample(sorted({row["label"] for row in rows}), PLANTED)
            old, size = [row for row in rows if row["label"] not in new], round(PLANTED_SHARE * MONTH)
            planted = [row for subject in new for row in [r for r in rows if r["label"] == subject][:size]]
            model = api.train(upload(api, old[:TRAINING]))
            eventful = _subjects(api, model, old[TRAINING : TRAINING + MONTH - len(planted)] + planted)
            quiet = _subjects(api, model, old[TRAINING + MONTH : TRAINING + 2 * MONTH])
            yield {
                "Corpus": name,
                "Seed": seed,
                "Encoder": api.json(f"/v1/models/{model}")["encoder"]["name"] != "none",
                "Planted subjects found": len(set(eventful) & set(new)),
                "Other themes beside them": sum(subject not in new for subject in eventful),
                "Themes in a month with none": len(quiet),
            }


def _subjects(api: Api, model: str, rows: list[dict]) -> list:
    """For each theme that is found, the subject of most of its documents, or None."""
    id = api.finish(api.json(f"/v1/models/{model}/discoveries", {"corpus_id": upload(api, rows)}))
    subjects = []
    for theme in api.json(f"/v1/discoveries/{id}")["themes"]:
        [(subject, count)] = Counter(rows[int(id)]["label"] for id in theme["document_ids"]).most_common(1)
        subjects.append(subject if 2 * count > theme["documents"] else None)
    return subjects
