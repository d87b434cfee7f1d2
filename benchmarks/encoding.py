"""Raw text to an encoded corpus: beside CountVectorizer, as words accrue, and through HTTP.

python -m benchmarks.encoding CORPORA_FOLDER [beside] [accruing] [http] [ids] [--production]
    [--copies 3 30] [--new-words 3]

It needs Linux. 170 copies are a billion tokens, with ten million distinct words.
"""

import argparse
import gzip
import json
import random
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.corpora import load
from benchmarks.processes import apart, peak_megabytes
from benchmarks.tables import seconds, show
from engine.corpus.parts import TextParts
from engine.text import VocabularyOptions, encode
from engine.threads import usable_cores
from tests.harness.backends import until
from tests.harness.service import Api, Service, running

CORPORA = ["20ng", "bbc", "short", "sotu", "ru"]
REPEATS = 3


def beside_count_vectorizer(folder: Path) -> None:
    """Both with default options. Only ours finds language, noise, stop words, lemmas and phrases."""
    rows, cores = [], usable_cores()
    for name in CORPORA:
        texts = [row["text"] for row in load(folder / f"{name}.jsonl.gz")]
        works = [partial(encoded_tokens, TextParts.of(texts), threads) for threads in (cores, 1)]
        works.append(partial(CountVectorizer().fit_transform, texts))
        ours, alone, theirs = np.min([[seconds(work) for work in works] for _ in range(2 * REPEATS)], axis=0)
        times = {"contopic, s": ours, "On one thread, s": alone, "CountVectorizer, s": theirs}
        rows.append({"Corpus": f"`{name}`", **times, "Times faster": theirs / ours})
    show("Raw text to an encoded corpus", rows)


def encoded_tokens(texts: TextParts, threads: int) -> int:
    """Encodes the texts and reads every part back."""
    return sum(len(part.words) for _, part in encode(texts, VocabularyOptions(), threads=threads).parts())


def as_words_accrue(folder: Path, copies: int, new_words: int) -> dict[str, object]:
    """Copies of `20ng`, in which each document ends in so many words that no other has."""
    own = [row["text"] for row in load(folder / "20ng.jsonl.gz")]

    def text(position: int) -> str:
        numbers = range(position * new_words, (position + 1) * new_words)
        return " ".join([own[position % len(own)], *(f"q{number:07x}" for number in numbers)])

    encoded_tokens(TextParts.of(own[:100]), 1)
    documents, idle = copies * len(own), peak_megabytes()
    texts = TextParts(documents, copies * sum(map(len, own)) + 9 * new_words * documents, partial(map, text))
    began, cpu = time.perf_counter(), time.process_time()
    tokens = encoded_tokens(texts, usable_cores())
    sizes = {"Copies": copies, "Tokens kept": f"{tokens:,}", "New words": f"{new_words * documents:,}"}
    times = {"Seconds": time.perf_counter() - began, "CPU seconds": time.process_time() - cpu}
    written = psutil.Process().io_counters().write_chars / 1e6
    return sizes | times | {"Memory, MB": peak_megabytes() - idle, "Temporary disk, MB": written}


def with_random_ids(service: Service) -> None:
    """Short documents whose ids come in no order, which is the worst case for the table's index."""
    file, chance, rows = service.folder / "ids.jsonl", random.Random(0), []
    for documents in 200_000, 2_000_000:
        with file.open("w") as lines:
            ids = (f"{chance.getrandbits(128):032x}" for _ in range(documents))
            lines.writelines(f'{{"id": "{id}", "text": "a few words"}}\n' for id in ids)
        began = time.perf_counter()
        accepted = service.api.post("/v1/corpora", params={"filename": file.name}, content=file.read_bytes())
        service.api.wait(accepted.json()["job_id"], seconds=3600)
        each = 1e6 * (time.perf_counter() - began) / documents
        rows.append({"Documents": documents, "µs each": each, "Worker's peak, MB": worker_megabytes(service)})
    show("Upload and read", rows)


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", default=["beside", "accruing", "http", "ids"])
    parser.add_argument("--production", action="store_true", help="on Postgres and Redis")
    parser.add_argument("--copies", type=int, nargs="+", default=[3, 30], help="of 20ng, as words accrue")
    parser.add_argument("--new-words", type=int, default=3, help="in each document of those")
    given = parser.parse_args()
    if "beside" in given.tables:
        beside_count_vectorizer(given.folder)
    if "accruing" in given.tables:
        show(
            "As words accrue",
            [apart(as_words_accrue, given.folder, n, given.new_words) for n in given.copies],
        )
    for table, measure in {"http": partial(as_it_grows, given.folder), "ids": with_random_ids}.items():
        if table in given.tables:
            with running(production=given.production, max_job_bytes="1MB") as service:
                measure(service)


if __name__ == "__main__":
    main()
