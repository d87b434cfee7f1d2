"""Accuracy on unseen text from names and examples, and what further answers gain.

python -m benchmarks.categories CORPORA_FOLDER [CORPUS...]
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.categories.data import Split, split_of
from benchmarks.editing.edits import processor_seconds
from benchmarks.editing.models import topics_of_texts, upload
from benchmarks.tables import show
from tests.harness.service import Api, Service, running

# The numbers of examples for each category. The labels of `stack` are codes, and so no names.
RUNS = {"banking": (5, 0, 20), "stack": (5, 20), "patients": (5, 0, 20)}
SEEDS = 10, 11, 12
# Further answers are given to the models of so many examples: those that the list asks for, or random ones.
ASKED_AFTER, LISTED, RANDOM = 5, 100, 200


def measure(service: Service, split: Split, counts: tuple[int, ...]) -> Iterator[dict[str, object]]:
    """Only the first model's time includes encoding the corpus; the others reuse its vectors."""
    api, corpus = service.api, upload(service.api, split.training)
    for count in counts:
        found = defaultdict(list)
        # With no examples there is nothing for a seed to choose.
        for seed in SEEDS if count else SEEDS[:1]:
            given, started = split.examples(count, seed), processor_seconds(service)
            categories = [
                {"label": label, "document_ids": [str(k) for k in given if c in split.training[k]["labels"]]}
                for c, label in enumerate(split.categories)
            ]
            model = api.train(corpus, categories=categories, others=False)
            found["CPU seconds"].append(f"{processor_seconds(service) - started:.0f}")
            found["Accuracy"].append(reached := accuracy(api, model, split))
            if stated := api.json(f"/v1/models/{model}/quality")["accuracy"]:
                found["Stated, less true"].append(stated["value"] - reached)
            if count == ASKED_AFTER:
                listed = [
                    int(each["id"]) for each in api.json(f"/v1/models/{model}/doubts", limit=LISTED)["items"]
                ]
                chosen = random.Random(seed).sample(range(len(split.training)), RANDOM)
                for name, positions in ((f"{LISTED} listed", listed), (f"{RANDOM} random", chosen)):
                    child = answered(api, model, split, positions)
                    found[f"Gain of {name}"].append(accuracy(api, child, split) - reached)
        row: dict[str, object] = {"Examples each": count, "CPU seconds": " ".join(found.pop("CPU seconds"))}
        for name in ("Accuracy", "Stated, less true", f"Gain of {LISTED} listed", f"Gain of {RANDOM} random"):
            each = " ".join(f"{value:.3f}" for value in found[name])
            row[name] = f"{np.mean(found[name]):.3f} ({each})" if each else ""
        yield row


def accuracy(api: Api, model: str, split: Split) -> float:
    return split.accuracy(topics_of_texts(api, model, [row["text"] for row in split.unseen]))


def answered(api: Api, model: str, split: Split, positions: list[int]) -> str:
    """The model after one request with these documents' first labels. One with none gets no answer."""
    ids = defaultdict(list)
    for position in positions:
        for topic in split.training[position]["labels"][:1]:
            ids[topic].append(str(position))
    edits = [{"op": "assign", "topic": topic, "document_ids": own} for topic, own in ids.items()]
    return api.finish(api.json(f"/v1/models/{model}/edits", {"edits": edits}))


with running() as service:
    for name in sys.argv[2:] or RUNS:
        show(name, measure(service, split_of(Path(sys.argv[1]), name), RUNS[name]))
