"""The API's memory and CPU time on a table of 1,000 columns, and its first filter on a million documents.

python -m benchmarks.serving.wide [--production]
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from benchmarks.serving.load import once, request
from tests.harness.service import Service, running

QUESTIONS = 1000
TEXTS = "my cat and my dog have fur", "the loan rate and the debt"


@dataclass
class Growth:
    """How far the API's resident memory rose."""

    megabytes: float = 0


@contextmanager
def memory_growth(service: Service) -> Iterator[Growth]:
    """Watches the API's process during the block."""
    process, done, growth = psutil.Process(service.server.pid), threading.Event(), Growth()
    before = process.memory_info().rss

    def watch() -> None:
        while not done.wait(0.01):
            growth.megabytes = max(growth.megabytes, (process.memory_info().rss - before) / 1e6)

    threading.Thread(target=watch).start()
    try:
        yield growth
    finally:
        done.set()


def write_survey(folder: Path, rows: int, questions: int = QUESTIONS) -> Path:
    """A CSV file with a text, and answers from 1 to 5 to each question."""
    file, answers = (
        folder / "survey.csv",
        np.random.default_rng(0).integers(1, 6, (rows, questions), np.uint8),
    )
    with file.open("w") as lines:
        print("text", *(f"q{number}" for number in range(questions)), sep=",", file=lines)
        for number, row in enumerate(answers):
            print(TEXTS[number % 2], ",".join(map(str, row.tolist())), sep=",", file=lines)
    return file


def measure(service: Service, rows: int, questions: int, paths: list[str]) -> None:
    corpus_id = service.api.upload(write_survey(service.folder, rows, questions))
    model = f"/v1/models/{service.api.train(corpus_id, topics=2, passes=1)}"
    process = psutil.Process(service.server.pid)
    once(service.port, request(f"{model}/topics"))
    print(f"{rows:,} rows of {questions:,} questions")
    for path in paths:
        cpu = sum(process.cpu_times()[:2])
        with memory_growth(service) as growth:
            seconds = once(service.port, request(f"{model}/{path}")) / 1000
        cpu = sum(process.cpu_times()[:2]) - cpu
        print(f"  {path:30} {seconds:6.2f} s, {cpu:6.2f} s of CPU, {growth.megabytes:5.0f} MB more")


def main(production: bool) -> None:
    exports = ["exports/theta?format=parquet", "exports/theta?format=csv"]
    with running(production) as service:
        measure(service, 31_000, QUESTIONS, ["shares?field=q1", "documents?meta=q2%3D3", "fields", *exports])
        measure(service, 1_000_000, 3, ["documents?meta=q1%3D3", "impact?field=q2"])


if __name__ == "__main__":
    main("--production" in sys.argv)
