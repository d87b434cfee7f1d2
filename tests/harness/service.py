"""A real service on loopback, and a client for it, for tests and benchmarks."""

import io
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Self

import httpx
import numpy as np
import psycopg
from sqlalchemy import Engine, NullPool, create_engine, text

from tests.harness.backends import Postgres, Redis, free_port, listening, until
from tests.harness.forking import ForkedCommand

Json = dict[str, Any]
Process = subprocess.Popen[bytes] | ForkedCommand
ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "cli" / "sample.csv"


class Api(httpx.Client):
    """An HTTP client that knows the main job."""

    def json(self, path: str, body: Json | None = None, **query: Any) -> Any:
        """The answer to a GET, or with a body to a POST, which must succeed."""
        response = self.request("GET" if body is None else "POST", path, json=body, params=query or None)
        if not response.is_success:
            raise RuntimeError(f"{path}: {response.status_code} {response.text}")
        return response.json()

    def wait(self, job_id: str, seconds: float = 600) -> Json:
        """The job, once it has ended in any way."""
        path = f"/v1/jobs/{job_id}"
        return until(lambda: (job := self.json(path, wait=30))["finished_at"] and job, seconds)

    def finish(self, accepted: Json, seconds: float = 600) -> str:
        """The id of what a creating call accepted, once its job has succeeded."""
        job = self.wait(accepted["job_id"], seconds)
        if job["status"] != "succeeded":
            raise RuntimeError(f"{job['kind']} {job['status']}: {job['error']}")
        return accepted["id"]

    def upload(self, source: Path | Sequence[str | Json], **query: Any) -> str:
        """The id of the corpus read from a file, or from texts or documents."""
        if not isinstance(source, Path):
            documents = [{"text": item} if isinstance(item, str) else item for item in source]
            return self.finish(self.json("/v1/corpora", {"documents": documents}, **query))
        with source.open("rb") as file:
            response = self.post("/v1/corpora", params={"filename": source.name, **query}, content=file)
        return self.finish(response.raise_for_status().json())

    def phi(self, model_id: str) -> np.ndarray:
        """A model's Φ."""
        response = self.get(f"/v1/models/{model_id}/phi", params={"format": "npz"}).raise_for_status()
        return np.load(io.BytesIO(response.content))["phi"]

    def train(self, corpus_id: str, **options: Any) -> str:
        """The id of a trained model."""
        return self.finish(self.json("/v1/models", {"corpus_id": corpus_id, **options}))


class Service:
    """Processes of `contopic` that share settings, such as `lease_seconds=2`, and one log.

    With `quick_start` they are forked from a process that has done their imports, and do not warm up.
    """

    postgres: Postgres
    redis: Redis
    # The tests change these two defaults, and the benchmarks keep them.
    quick_start = False
    common_variables: ClassVar[dict[str, str]] = {}

    def __init__(self, folder: Path, quick_start: bool | None = None, **settings: object) -> None:
        if quick_start is not None:
            self.quick_start = quick_start
        self.folder, self.log, self.port = folder, folder / "service.log", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = Api(base_url=self.url, timeout=120, trust_env=False, verify=False)
        self.settings = {"data_dir": folder, "api_processes": 1, "warm_up": not self.quick_start, **settings}
        if keys := settings.get("write_keys"):
            self.api.headers["Authorization"] = f"Bearer {str(keys).rpartition(',')[2]}"
        self.variables: dict[str, str] = {}  # of the environment, besides the settings
        self.processes: list[Process] = []
        self._closing = ExitStack()
        self._closing.callback(self.api.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()
        for process in self.processes:
            if process.poll() is None:
                self.kill(process)

    @property
    def environment(self) -> dict[str, str]:
        """The environment of its processes."""
        # An installed package has its bytecode, so these processes may keep theirs.
        dropped = "CONTOPIC_", "PYTHONDONTWRITEBYTECODE"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        ours = {f"CONTOPIC_{name.upper()}": str(value) for name, value in self.settings.items()}
        return inherited | self.common_variables | ours | self.variables

    def spawn(self, *arguments: str) -> Process:
        """Start a command of `contopic`, in a process group of its own."""
        with self.log.open("ab") as log:
            if self.quick_start:
                process: Process = ForkedCommand(arguments, self.environment, self.log)
            else:
                command = [sys.executable, "-m", "cli", *arguments]
                process = subprocess.Popen(
                    command, cwd=ROOT, env=self.environment, stdout=log, stderr=log, process_group=0
                )
        self.processes.append(process)
        return process

    def keep_workers(self, count: int) -> list[Process]:
        """The living workers, after starting as many as are missing."""
        living = [
            process for process in self.processes if "worker" in process.args and process.poll() is None
        ]
        return living + [self.spawn("worker") for _ in range(count - len(living))]

    def sql(self, statement: str, **parameters: Any) -> list[Any]:
        """Run a statement on its database, and give the first column of the rows."""
        with self._database.begin() as link:
            result = link.execute(text(statement), parameters)
            return list(result.scalars()) if result.returns_rows else []

    @cached_property
    def _database(self) -> Engine:
        """A connection to Postgres is costly, and is kept. One to SQLite would keep its log from going."""
        if "database_url" not in self.settings:
            return create_engine(f"sqlite:///{self.folder}/contopic.db", poolclass=NullPool)
        connect = partial(psycopg.connect, str(self.settings["database_url"]), prepare_threshold=None)
        engine = create_engine("postgresql+psycopg://", creator=connect, pool_pre_ping=True)
        self._closing.callback(engine.dispose)
        return engine

    def copy_sqlite(self, target: Path) -> None:
        """Back up its embedded database, as the manual says."""
        with closing(sqlite3.connect(self.folder / "contopic.db")) as database:
            database.execute("VACUUM INTO ?", [str(target)])

    def logged(self, event: str) -> list[str]:
        """The lines of the log that hold this event."""
        return [line for line in self.log.read_text().splitlines() if event in line]

    def start(self) -> Self:
        """Start the API, and wait until it answers."""
        self.server = self.spawn("serve", "--port", str(self.port))
        until(lambda: listening(self.port) or self.server.poll() is not None)
        if self.server.poll() is not None:
            raise RuntimeError(f"The service did not start:\n{self.log.read_text()}")
        return self

    def restart(self) -> None:
        """Stop the API in good order, and start it again."""
        self.server.terminate()
        self.server.wait()
        self.start()

    def kill(self, process: Process) -> None:
        """Kill one of its processes, with the children, as a power cut would."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()  # It may not have made its group yet.
        process.wait()


@contextmanager
def running(
    production: bool = False, workers: int = 1, variables: dict[str, str] | None = None, **settings: object
) -> Iterator[Service]:
    """An empty service that answers: embedded, or in production on its own Postgres and Redis."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="contopic-")))
        if production:
            postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            settings |= {"database_url": postgres.new_database(), "redis_url": redis.url}
        service = stack.enter_context(Service(folder, **settings))
        service.variables |= variables or {}
        if production:
            service.postgres, service.redis = postgres, redis
            service.keep_workers(workers)
        yield service.start()
