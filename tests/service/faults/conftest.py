"""Services of these tests' own, to break. Their leases are short, so that recovery is quick."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.harness import backends
from tests.harness.backends import until
from tests.harness.service import running

SETTINGS = {
    "lease_seconds": 2,
    "checkpoint_seconds": 0,
    "max_attempts": 2,
    "abandoned_upload_seconds": 3,
    "max_job_bytes": "50MB",
    "variables": {"PYTHONPATH": str(Path(__file__).parent / "plugins")},
}


class Victim:
    """A service with a corpus, and the model that a long job must end with whatever happens to it."""

    def __init__(self, service, documents):
        self.service, self.api, self.log, self.spawn = service, service.api, service.log, service.spawn
        self.embedded = "database_url" not in service.settings
        self.corpus_id = self.api.upload(documents)
        self.options = {"topics": 16, "passes": 120}
        self.model_id = self.api.train(self.corpus_id, **self.options)

    @property
    def worker(self):
        """The process that supervises jobs."""
        return self.service.server if self.embedded else self.service.keep_workers(1)[0]

    def runner_of(self, accepted, attempt=1):
        """The child that makes this attempt: a worker may have a second one, for short jobs."""

        def started():
            lines = (json.loads(line) for line in self.service.logged("job started") if line.endswith("}"))
            return [
                each for each in lines if (each["job_id"], each["attempt"]) == (accepted["job_id"], attempt)
            ]

        return psutil.Process(until(started)[0]["runner"])

    def replace_worker(self):
        self.service.start() if self.embedded else self.service.keep_workers(1)

    def order(self, **options):
        return self.api.json("/v1/models", {"corpus_id": self.corpus_id, **self.options, **options})

    def interrupt(self, moment="between_transactions"):
        """A job that has saved a checkpoint, with its runner suspended at a moment that a method names."""
        accepted = self.order()
        runner = self.runner_of(accepted)
        until(lambda: self.field(accepted, "checkpoint"), pause=0)
        while True:
            runner.suspend()
            time.sleep(0.05)
            if getattr(self, moment)(runner):
                return accepted, runner
            runner.resume()
            time.sleep(0.002)

    def between_transactions(self, runner):
        """An open one would shut out SQLite's other writers, and be ended by Postgres after a lease."""
        return not (
            self._sqlite_is_locked() if self.embedded else self._connections(runner, "state <> 'idle'")
        )

    def with_rows_locked(self, runner):
        return self._connections(runner, "state = 'idle in transaction' AND backend_xid IS NOT NULL")

    def with_an_empty_folder(self, runner):
        empty = """SELECT folders.id FROM folders JOIN jobs ON jobs.id = job_id
            WHERE status = 'running' AND folders.id NOT IN (SELECT folder FROM chunks)"""
        return self.between_transactions(runner) and self.service.sql(empty)

    def _connections(self, runner, condition):
        query = f"SELECT pid FROM pg_stat_activity WHERE client_port = ANY(:ports) AND {condition}"
        return self.service.sql(query, ports=[each.laddr.port for each in runner.net_connections()])

    def _sqlite_is_locked(self):
        with closing(sqlite3.connect(self.service.folder / "contopic.db", timeout=0.2)) as database:
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                return True
        return False

    def field(self, accepted, name):
        return self.service.sql(f"SELECT {name} FROM jobs WHERE id = :id", id=accepted["job_id"])[0]

    def ends_well(self, accepted):
        return np.array_equal(self.api.phi(self.api.finish(accepted)), self.api.phi(self.model_id))

    def collects_leftovers(self):
        owned = "SELECT folder FROM corpora UNION SELECT upload FROM corpora UNION SELECT folder FROM models"
        return until(
            lambda: not self.service.sql(f"SELECT id FROM folders EXCEPT SELECT * FROM ({owned}) AS o"),
            60,
            0.1,
        )


@pytest.fixture(scope="package")
def alone(pets_and_finance):
    with running(**SETTINGS) as service:
        yield Victim(service, pets_and_finance)


@pytest.fixture(scope="package")
def cluster(require, pets_and_finance):
    require(backends.installed(), "Postgres and Redis")
    with running(production=True, redis_cache_bytes=12_000, **SETTINGS) as service:
        yield Victim(service, pets_and_finance)


@pytest.fixture(params=["alone", "cluster"])
def victim(request):
    return request.getfixturevalue(request.param)
