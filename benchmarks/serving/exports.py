"""The tags export of ten copies of 20 Newsgroups at 100 topics, beside that of another checkout.

python -m benchmarks.serving.exports CORPORA_FOLDER CHECKOUT [--copies N] [--rounds N] [--formats csv parquet]

Each release trains its own model, for three passes, which changes no export's work. The two take turns.
"""

import argparse
from pathlib import Path
from statistics import median

import orjson
import psutil

from benchmarks.checkouts import serving
from benchmarks.corpora import load
from benchmarks.serving.load import once, request
from benchmarks.tables import show
from tests.harness.service import ROOT, Service


def train(service: Service, file: Path, copies: int, **options: object) -> str:
    corpus_id = service.api.upload(file)
    return service.api.train(corpus_id, topics=100, passes=3, vocabulary={"min_df": 5 * copies}, **options)


def export(service: Service, model_id: str, format: str) -> tuple[float, float]:
    """The seconds until the last byte, and the API's seconds of CPU."""
    api = psutil.Process(service.server.pid)
    before = sum(api.cpu_times()[:2])
    milliseconds = once(service.port, request(f"/v1/models/{model_id}/exports/tags?format={format}"))
    return milliseconds / 1000, sum(api.cpu_times()[:2]) - before


def main(corpora: Path, checkout: Path, copies: int, rounds: int, formats: list[str]) -> None:
    texts, rows = [row["text"] for row in load(corpora / "20ng.jsonl.gz")], []
    with serving(checkout) as other, serving(ROOT, api_processes=1) as ours:
        with (file := ours.folder / "corpus.jsonl").open("wb") as lines:
            for number, text in enumerate(texts * copies):
                lines.write(orjson.dumps({"id": f"post-{number}", "text": text}) + b"\n")
        models = {other: train(other, file, copies), ours: train(ours, file, copies, encoder="none")}
        for format in formats:
            runs = [[export(*each, format) for each in models.items()] for _ in range(rounds)]
            (their_seconds, their_cpu), (seconds, cpu) = (
                map(median, zip(*own, strict=True)) for own in zip(*runs, strict=True)
            )
            rows.append(
                {"Format": format, "Other, s": their_seconds, "Ours, s": seconds}
                | {"Times as fast": their_seconds / seconds, "Other's CPU, s": their_cpu, "Our CPU, s": cpu}
            )
    show(f"The tags of {copies} copies", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--formats", nargs="+", default=["csv", "parquet"])
    main(**vars(parser.parse_args()))
