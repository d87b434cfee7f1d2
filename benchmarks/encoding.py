"""Raw text to an encoded corpus: beside CountVectorizer, and through HTTP as the corpus grows.

python -m benchmarks.encoding CORPORA_FOLDER [--production]
"""

import gzip
import json
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.corpora import load
from benchmarks.processes import peak_megabytes
from benchmarks.tables import seconds, show
from engine.parts import TextParts
from engine.text import VocabularyOptions, encode
from tests.harness.backends import until
from tests.harness.service import Api, Service, running

CORPORA = ["20ng", "bbc", "short", "sotu", "ru"]
REPEATS = 3


def beside_count_vectorizer(folder: Path) -> None:
    """Both with default options. Only ours finds the language, drops noise and stop words, and lemmatises."""
    rows = []
    for name in CORPORA:
        texts = [row["text"] for row in load(folder / f"{name}.jsonl.gz")]
        works = [
            partial(encode, TextParts.of(texts), VocabularyOptions(lemmatize=each)) for each in (None, False)
        ]
        works.append(partial(CountVectorizer().fit_transform, texts))
        ours, plain, theirs = np.min([[seconds(work) for work in works] for _ in range(2 * REPEATS)], axis=0)
        times = {"Corpus": f"`{name}`", "contopic, s": ours, "CountVectorizer, s": theirs}
        ratios = {"Times faster": theirs / ours, "Without lemmas": theirs / plain}
        rows.append(times | ratios)
    show("Raw text to an encoded corpus", rows)


def as_it_grows(folder: Path, service: Service) -> None:
    """200 documents of 20 Newsgroups, all of it, and ten copies, each uploaded as gzip JSON Lines."""
    rows, file = load(folder / "20ng.jsonl.gz"), service.folder / "corpus.jsonl.gz"
    service.api.train(service.api.upload(["The worker is warm after a job.", "So are its tables."]))
    print("\n| Documents | Upload and read, s | Encode, s | Both, s | Worker's peak, MB |")
    print("|--:|--:|--:|--:|--:|")
    for sample, repeats in [(rows[:: len(rows) // 200][:200], REPEATS), (rows, REPEATS), (rows * 10, 1)]:
        with gzip.open(file, "wt", compresslevel=1) as lines:
            lines.writelines(json.dumps(row | {"id": n}) + "\n" for n, row in enumerate(sample))
        read, encoded = min((read_and_encode(service.api, file) for _ in range(repeats)), key=sum)
        figures = f"{read:.2f} | {encoded:.2f} | {read + encoded:.2f} | {worker_megabytes(service):,.0f}"
        print(f"| {len(sample):,} | {figures} |", flush=True)


def read_and_encode(api: Api, file: Path) -> tuple[float, float]:
    """The seconds of each. The model is too large to be allowed, so its job ends right after encoding."""
    started = time.perf_counter()
    corpus_id = api.upload(file)
    stored = time.perf_counter()
    path = f"/v1/jobs/{api.json('/v1/models', {'corpus_id': corpus_id, 'topics': 100})['job_id']}"
    error = until(lambda: api.json(path)["error"])
    if " words × " not in error["detail"]:
        raise RuntimeError(error)
    return stored - started, time.perf_counter() - stored


def worker_megabytes(service: Service) -> float:
    """The most resident memory that any of the service's child processes has had."""
    children = [child for parent in service.processes for child in psutil.Process(parent.pid).children()]
    return max(peak_megabytes(child.pid) for child in children)


if __name__ == "__main__":
    beside_count_vectorizer(Path(sys.argv[1]))
    with running(production="--production" in sys.argv, max_job_bytes="1MB") as service:
        as_it_grows(Path(sys.argv[1]), service)
