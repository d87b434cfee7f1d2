"""The API's peak memory over every request that reads a whole corpus, on made-up corpora of two sizes.

python -m benchmarks.serving.memory [DOCUMENTS ...]

The cache is small enough for both to fill it, so the difference is what follows the corpus.
"""

import sys
import time
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import orjson

from benchmarks.processes import peak_megabytes
from benchmarks.serving.load import once, request
from benchmarks.tables import show
from tests.harness.service import running

SIZES = 75_000, 300_000
TOPICS, WORDS_A_TOPIC, WORDS_A_DOCUMENT = 100, 30, 25
CACHE = "64MiB"
PATHS = [
    "topics",
    "sizes",
    "documents?topic=7&min_share=0.1",
    "documents?meta=title%3Dnone",
    "documents?contains=w7",
    "topics/7/documents",
    "topics/7/passages",
    "words/w7",
    "trends",
    "fields",
    "shares?field=rating",
    "impact?field=rating",
    "map/documents",
    "exports/report",
    "exports/pyldavis",
    "exports/theta?format=csv",
    "exports/theta?format=parquet",
    "exports/tags?format=csv",
    "exports/tags?format=parquet",
]


def write_corpus(file: Path, documents: int) -> None:
    """Each document has the words of one topic, a date, a rating and a title of its own."""
    random = np.random.default_rng(0)
    with file.open("wb") as lines:
        for number in range(documents):
            words = number % TOPICS * WORDS_A_TOPIC + random.integers(WORDS_A_TOPIC, size=WORDS_A_DOCUMENT)
            record = {
                "text": " ".join(f"w{word}" for word in words.tolist()),
                "date": date(2020, 1, 1) + timedelta(number % 1000),
                "meta": {"rating": number % 5 + 1, "title": random.bytes(100).hex()},
            }
            lines.write(orjson.dumps(record) + b"\n")


def peaks(documents: int) -> dict[str, tuple[float, float]]:
    """The peak so far in MB after each request, and the request's seconds."""
    with running(model_cache_bytes=CACHE) as service:
        write_corpus(file := service.folder / "corpus.jsonl", documents)
        began, corpus_id = time.perf_counter(), service.api.upload(file)
        found = {"the upload": (peak_megabytes(service.server.pid), time.perf_counter() - began)}
        model = f"/v1/models/{service.api.train(corpus_id, topics=TOPICS, passes=2, encoder='none')}"
        every_word = {"text": " ".join(f"w{word}" for word in range(TOPICS * WORDS_A_TOPIC))}
        requests = {path: request(f"{model}/{path}") for path in PATHS}
        for name, wire in ({"similar": request(f"{model}/similar", every_word)} | requests).items():
            seconds = once(service.port, wire) / 1000
            found[name] = peak_megabytes(service.server.pid), seconds
    return found


def main(sizes: list[int]) -> None:
    found = {size: peaks(size) for size in sizes}
    rows = [
        {"After": name}
        | {f"{size:,}: MB": found[size][name][0] for size in sizes}
        | {f"{size:,}: s": found[size][name][1] for size in sizes}
        for name in found[sizes[0]]
    ]
    show("The API's peak memory so far, and each request's time", rows)


if __name__ == "__main__":
    main([*map(int, sys.argv[1:] or SIZES)])
