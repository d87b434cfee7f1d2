"""Tagging clients during training: no request may fail, and memory must stay flat.

python -m benchmarks.soak CORPUS_PATH [--seconds 300] [--clients 32] [--production]
"""

import argparse
import asyncio
import random
import sys
import time
from collections import Counter
from pathlib import Path

import httpx
import numpy as np
import psutil

from tests.harness.service import Json, Service, running

PERIODS = 5
ALLOWED_GROWTH = 1.1


class Soak:
    """One run against a service that holds a corpus and its model."""

    def __init__(self, service: Service, corpus: Path, topics: int) -> None:
        self.service = service
        self.request = {"corpus_id": service.api.upload(corpus), "topics": topics, "encoder": "none"}
        self.model_id = service.api.train(**self.request)
        page = service.api.json(f"/v1/corpora/{self.request['corpus_id']}/documents", limit=1000)
        self.texts = [document["text"] for document in page["items"]]
        self.latencies: list[float] = []
        self.errors, self.trained = Counter[str](), 0

    async def tag(self, chance: random.Random) -> None:
        """One client: batches of real documents, of every length, one after another."""
        async with httpx.AsyncClient(
            base_url=self.service.url, timeout=60, trust_env=False, verify=False
        ) as client:
            while True:
                documents = [
                    {"text": text} for text in chance.choices(self.texts, k=chance.choice([1, 1, 1, 8]))
                ]
                started = time.perf_counter()
                try:
                    response = await client.post(
                        f"/v1/models/{self.model_id}/tag", json={"documents": documents}
                    )
                    response.raise_for_status()
                except httpx.HTTPError as error:
                    self.errors[type(error).__name__] += 1
                self.latencies.append(time.perf_counter() - started)

    async def train(self) -> None:
        """Keep the worker busy."""
        while True:
            accepted = await asyncio.to_thread(self.service.api.json, "/v1/models", self.request)
            while not (job := await self._job(accepted))["finished_at"]:
                await asyncio.sleep(0.5)
            self.trained += 1
            if job["status"] != "succeeded":
                self.errors["training"] += 1

    async def _job(self, accepted: Json) -> Json:
        return await asyncio.to_thread(self.service.api.json, f"/v1/jobs/{accepted['job_id']}")

    async def period(self, seconds: float) -> Json:
        """The figures of the next seconds. Memory is the highest reading."""
        self.latencies, readings = [], []
        for _ in range(max(int(seconds * 2), 1)):
            await asyncio.sleep(0.5)
            readings.append(self._megabytes())
        p50, p99 = np.percentile(self.latencies, [50, 99]) * 1000
        api, worker = np.max(readings, 0)
        counts = {"requests": len(self.latencies), "errors": self.errors.total(), "models": self.trained}
        return counts | {"p50, ms": p50, "p99, ms": p99, "API, MB": api, "worker, MB": worker}

    def _megabytes(self) -> tuple[float, float]:
        ours = [psutil.Process(process.pid) for process in self.service.processes]
        runners = [child.memory_info().rss for process in ours for child in process.children()]
        return psutil.Process(self.service.server.pid).memory_info().rss / 1e6, max(runners) / 1e6

    async def run(self, seconds: float, clients: int) -> list[Json]:
        """The figures of each fifth of the run; errors and models are running totals."""
        async with asyncio.TaskGroup() as group:
            work = [self.train(), *(self.tag(random.Random(n)) for n in range(clients))]
            tasks = [group.create_task(each) for each in work]
            periods = [await self.period(seconds / PERIODS) for _ in range(PERIODS)]
            for task in tasks:
                task.cancel()
        return periods


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--production", action="store_true", help="on Postgres and Redis, not embedded")
    options = parser.parse_args()
    with running(options.production) as service:
        soak = Soak(service, options.corpus, options.topics)
        periods = asyncio.run(soak.run(options.seconds, options.clients))
    print(f"| Fifth | {' | '.join(periods[0])} |\n|{'---|' * (len(periods[0]) + 1)}")
    for number, period in enumerate(periods, 1):
        print(f"| {number} | {' | '.join(f'{value:.0f}' for value in period.values())} |")
    if soak.errors:
        sys.exit(f"Errors: {dict(soak.errors)}")
    # The first fifth warms up.
    for memory in ("API, MB", "worker, MB"):
        if periods[-1][memory] > ALLOWED_GROWTH * periods[1][memory]:
            sys.exit(f"Memory grew by more than {ALLOWED_GROWTH - 1:.0%}: {memory}")


if __name__ == "__main__":
    main()
