"""Real Postgres and Redis servers on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import psycopg
import redis


def free_port() -> int:
    """A port on loopback that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition: Callable[[], Any], seconds: float = 120, pause: float = 0.02) -> Any:
    """The first true value of `condition`. A long wait asks less often, to leave the cores to the work."""
    started = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - started) > seconds:
            raise TimeoutError(f"Still false after {seconds} s")
        time.sleep(max(pause, min(waited / 50, 0.1)))
    return value


def listening(port: int) -> bool:
    """Whether this port on loopback takes connections."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def postgres_program(name: str) -> str | None:
    """Debian keeps the server's programs off the PATH."""
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), os.environ["PATH"]]
    return shutil.which(name, path=os.pathsep.join(folders))


def installed() -> bool:
    """Whether both servers can be started here."""
    return bool(postgres_program("initdb") and shutil.which("redis-server"))


class Postgres:
    """A cluster in a temporary folder. Postgres refuses to run as root, so root runs it as nobody."""

    def __init__(self) -> None:
        self.port, self._databases = free_port(), 0
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="contopic-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)

    def __enter__(self) -> Self:
        self._run(
            "initdb", "--no-sync", "--auth=trust", "--username=contopic", "--encoding=UTF8", "--locale=C"
        )
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if listening(self.port):
            self.stop("immediate")
        shutil.rmtree(self._folder)

    def start(self) -> None:
        """Start the server, and wait for it."""
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self, mode: str = "fast") -> None:
        """Stop the server, and cut off its clients."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def new_database(self, name: str | None = None) -> str:
        """The URL of an empty database."""
        self._databases += 1
        server, name = f"postgresql://contopic@127.0.0.1:{self.port}", name or f"contopic_{self._databases}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(postgres_program(program)), "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


class Redis:
    """A server that keeps nothing on disk."""

    def __init__(self, port: int | None = None, command: Sequence[str] = ("redis-server",)) -> None:
        self.port, self._command = port or free_port(), command
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Start the server, empty, and wait for it."""
        command = [*self._command, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        until(lambda: listening(self.port))

    def stop(self) -> None:
        """Kill the server."""
        self._process.kill()
        self._process.wait()
