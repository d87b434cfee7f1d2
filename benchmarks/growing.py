"""What it costs to build a corpus in batches, to add to a large one, and to erase from it.

python -m benchmarks.growing apps.jsonl.gz [batches] [large] [turmoil] [--production]
"""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.corpora import load
from benchmarks.tables import seconds, show
from tests.growing import turmoil
from tests.harness.service import Api, Service, running

BATCHES, BATCH_DOCUMENTS, REPEATS = 365, 100, 15
OPTIONS = {"encoder": "none", "sentiment": False, "topics": 20, "passes": 5}
REQUESTS = [
    "documents?limit=100", "documents?mentions=3&meta=rating%3D1", "documents?contains=follow",
    "documents/20000", "sizes", "trends", "impact?field=rating", "alerts", "topics/3/documents",
    "topics/3/passages", "words/app", "exports/theta?format=csv",
]  # fmt: skip
Row = dict[str, object]


def documents(rows: list[dict], first: int, count: int, a_day: int) -> Iterator[dict]:
    """The rows again and again, under ids and dates of their own."""
    for number, row in enumerate(islice(cycle(rows), first % len(rows), first % len(rows) + count), first):
        day = date(2023, 1, 1) + timedelta(number // a_day)
        yield {"id": str(number), "text": row["text"], "meta": {"date": str(day), "rating": row["rating"]}}


def add(api: Api, corpus_id: str, batch: list[dict]) -> None:
    api.finish(api.json(f"/v1/corpora/{corpus_id}/documents", {"documents": batch}))


def answer(api: Api, request: str, corpus_id: str) -> bytes:
    path = f"/v1/models/grown/{request}{'&' if '?' in request else '?'}corpus_id={corpus_id}"
    return api.get(path).raise_for_status().content


def difference(one: bytes, other: bytes) -> str:
    """The largest between the fractions of two answers that are otherwise the same."""
    ones, others = (re.split(rb"(\d+\.\d+(?:e-\d+)?|\d+e-\d+)", each) for each in (one, other))
    if ones[::2] != others[::2]:
        return "not only in fractions"
    return f"{np.abs(np.array(ones[1::2], float) - np.array(others[1::2], float)).max(initial=0):.1g}"


def in_batches(service: Service, rows: list[dict]) -> Iterator[Row]:
    """One model's answers for a corpus of 365 additions, and for one upload of the same documents."""
    api, every = service.api, [*documents(rows, 0, BATCHES * BATCH_DOCUMENTS, BATCH_DOCUMENTS)]
    whole, grown = api.upload(every), api.upload(every[:BATCH_DOCUMENTS])
    model_id = api.train(api.upload(every[::4]), **OPTIONS)
    api.put("/v1/aliases/grown", json={"model_id": model_id}).raise_for_status()
    for corpus_id in whole, grown:
        api.finish(api.json("/v1/models/grown/taggings", {"corpus_id": corpus_id}))
    for first in range(BATCH_DOCUMENTS, len(every), BATCH_DOCUMENTS):
        add(api, grown, every[first : first + BATCH_DOCUMENTS])
    [pieces] = service.sql("SELECT later_pieces FROM corpora WHERE id = :id", id=grown)
    phis = [api.phi(api.train(corpus_id, **OPTIONS)) for corpus_id in (whole, grown)]
    print(f"Later pieces: {pieces}. A model of each is the same: {np.array_equal(*phis)}.")
    answer(api, "sizes", api.json("/v1/models/grown")["corpus_id"])
    for request in REQUESTS:
        asking: list[Callable[[], bytes]] = [partial(answer, api, request, id) for id in (whole, grown)]
        firsts = [seconds(ask) for ask in asking]
        later = [*map(median, zip(*([seconds(ask) for ask in asking] for _ in range(REPEATS)), strict=True))]
        yield {
            "request": request,
            "largest difference": difference(asking[0](), asking[1]()),
            "first, ms": 1000 * firsts[0],
            "first, in batches": 1000 * firsts[1],
            "later, ms": 1000 * later[0],
            "later, in batches": 1000 * later[1],
            "ratio": later[1] / later[0],
        }


def to_large(service: Service, rows: list[dict]) -> Iterator[Row]:
    """Additions of 100 documents, half of them known and changed, by turns to a small and a large corpus."""
    api, corpora = service.api, {}
    for size in 10_000, 1_000_000:
        with (path := service.folder / "corpus.jsonl").open("w") as file:
            file.writelines(json.dumps(each) + "\n" for each in documents(rows, 0, size, size // 365))
        corpora[size] = api.upload(path)
        model_id = api.train(corpora[size], **OPTIONS)
        api.put(f"/v1/aliases/of-{size}", json={"model_id": model_id}).raise_for_status()
    times: dict[int, list[float]] = {size: [] for size in corpora}
    for turn in range(2 * REPEATS):
        for size, corpus_id in corpora.items():
            batch = [*documents(rows, size + 50 * turn, 50, size // 365), *documents(rows, 300 * turn, 50, 1)]
            times[size].append(seconds(partial(add, api, corpus_id, batch)))
    for size, corpus_id in corpora.items():
        erasure = partial(api.json, f"/v1/corpora/{corpus_id}/deletions", {"ids": ["9999"]})
        yield {
            "documents": size,
            "adding 100, median s": median(times[size]),
            "longest s": max(times[size]),
            "erasing one, s": seconds(lambda: api.finish(erasure())),  # noqa: B023
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", default=["batches", "large", "turmoil"])
    parser.add_argument("--production", action="store_true", help="on Postgres and Redis")
    given = parser.parse_args()
    for part in given.parts:
        with running(
            given.production,
            workers=2 if part == "turmoil" else 1,
            lease_seconds=2 if part == "turmoil" else 15,
        ) as service:
            if part == "turmoil":
                show(part, [turmoil.run(service, batches=9, kills=3)])
            else:
                show(part, {"batches": in_batches, "large": to_large}[part](service, load(given.corpus)))
