"""Tagging through HTTP at 100 topics, beside tomotopy and gensim behind the same service.

python -m benchmarks.serving.tagging CORPORA_FOLDER [--peers NAME ...] [--shapes SHAPE ...] [--processes N]

Every tool gets the same number of API processes: by default, one for each core.
"""

import argparse
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

import pandas as pd

from benchmarks.corpora import load
from benchmarks.serving.load import SHAPES, Timing, measure, once, requests_for
from benchmarks.serving.peers import PEERS
from benchmarks.tables import show
from cli.api import process_count
from engine.model import model_file
from engine.training.encoder_choice import no_encoders
from tests.harness.backends import listening, until
from tests.harness.service import ROOT, Service, running

TOPICS = 100
PEER_DOCUMENTS = 6000
ROUNDS, SECONDS = 3, 1.5
SETTLE_SECONDS = 2


def train_peers(service: Service, model_id: str, texts: list[str], peers: list[str]) -> None:
    """On a sample, and briefly: only their speed in answering is compared."""
    with (service.folder / "model").open("w+b") as file:
        file.write(service.api.get(f"/v1/models/{model_id}/exports/model").content)
        vocabulary = model_file.read(file, 1 << 32, no_encoders)[0].vocabulary
    corpus = vocabulary.encode(texts[:: max(len(texts) // PEER_DOCUMENTS, 1)])
    for name in peers:
        PEERS[name].train(corpus, len(vocabulary), TOPICS, service.folder / name)


@contextmanager
def serving(service: Service, tool: str) -> Iterator[float]:
    """A new server with this tool inside; gives the seconds until it listened."""
    port, started = str(service.port), time.perf_counter()
    ours, theirs = ["cli", "serve", "--port"], ["benchmarks.serving.peers", tool, service.folder / tool]
    command = [sys.executable, "-m", *(theirs if tool in PEERS else ours), port]
    with service.log.open("ab") as log:
        server = subprocess.Popen(command, cwd=ROOT, env=service.environment, stdout=log, stderr=log)
    try:
        until(lambda: listening(service.port) or server.poll() is not None, pause=0.005)
        yield time.perf_counter() - started
    finally:
        server.terminate()
        server.wait()


def wait_for_processes(service: Service, count: int) -> None:
    """Return once all API processes take requests, and have settled."""
    until(
        lambda: (
            service.api.get("/metrics", headers={"Connection": "close"}).text.count("process_open_fds{")
            == count
        )
    )
    time.sleep(SETTLE_SECONDS)


def report(rounds: dict[tuple[str, int], dict[str, list[Timing]]]) -> None:
    """Each tool's round with the median rate."""
    timings = {
        case: {tool: sorted(runs, key=attrgetter("rate"))[ROUNDS // 2] for tool, runs in tools.items()}
        for case, tools in rounds.items()
    }
    rows = [
        {"Request": shape, "Clients": clients}
        | {name: f"{t.rate:,.1f} ({t.p50:,.1f} / {t.p99:,.1f})" for name, t in tools.items()}
        | {
            "Ours ÷ faster peer": tools["contopic"].rate
            / max(tools[peer].rate for peer in tools if peer in PEERS)
        }
        for (shape, clients), tools in timings.items()
    ]
    show("Requests a second (p50 / p99 in ms)", rows)


def main(corpora: Path, peers: list[str], shapes: list[str], processes: int) -> None:
    path = corpora / "20ng.jsonl.gz"
    texts, starts = [row["text"] for row in load(path)], []
    timings = {(shape, clients): defaultdict(list) for shape in shapes for clients in (1, 16)}
    with running() as service:
        model_id = service.api.train(service.api.upload(path), topics=TOPICS, encoder="none")
        # Setting an alias compiles the programs, so later starts find them in the cache, as a restart does.
        service.api.put("/v1/aliases/timed", json={"model_id": model_id}).raise_for_status()
        train_peers(service, model_id, texts, peers)
        service.kill(service.server)
        service.settings["api_processes"] = processes
        requests = {
            name: requests_for("/v1/models/timed/tag", texts, *shape) for name, shape in SHAPES.items()
        }
        for tool in ["contopic", *peers] * ROUNDS:
            with serving(service, tool) as seconds:
                first = once(service.port, requests["1,000 words"][0])
                starts.append({"Tool": tool, "Until it listens, s": seconds, "First request, ms": first})
                wait_for_processes(service, processes)
                for (shape, clients), tools in timings.items():
                    measure(service.port, requests[shape], 1, SECONDS / 5)
                    tools[tool].append(measure(service.port, requests[shape], clients, SECONDS))
    report(timings)
    medians = pd.DataFrame(starts).groupby("Tool", sort=False).median().reset_index()
    show("A restart, and 1,000 words sent as soon as it listens", medians.to_dict("records"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--processes", type=int, default=process_count())
    main(**vars(parser.parse_args()))
