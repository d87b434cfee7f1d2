"""Real Postgres and Redis servers on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg
import redis

# Postgres and PgBouncer refuse to run as root.
SERVER_USER = "nobody" if os.geteuid() == 0 else None
PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


def free_port() -> int:
    """A port on loopback that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def refusing_port() -> int:
    """A port on loopback that refuses connections. Unlike a free one, no other test's server can take it."""
    return _held_socket().getsockname()[1]


@cache
def _held_socket() -> socket.socket:
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held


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
    """A cluster in a temporary folder."""

    def __init__(self) -> None:
        self.port, self._databases = free_port(), 0
        self._folder = Path(tempfile.mkdtemp(prefix="contopic-postgres-"))
        if SERVER_USER:
            shutil.chown(self._folder, SERVER_USER)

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

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Suspend all of its processes meanwhile. Their connections stay open."""
        server = psutil.Process(int((self._folder / "data/postmaster.pid").read_text().split()[0]))
        server.suspend()
        processes = [server, *server.children()]
        try:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def new_database(self, name: str | None = None) -> str:
        """The URL of an empty database."""
        self._databases += 1
        server, name = f"postgresql://contopic@127.0.0.1:{self.port}", name or f"contopic_{self._databases}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(postgres_program(program)), "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=SERVER_USER, check=True, stdout=subprocess.DEVNULL)


class PgBouncer:
    """A pooler in transaction mode, whose clients take turns on few connections."""

    def __init__(self, postgres: Postgres) -> None:
        self.port, self._postgres = free_port(), postgres

    def __enter__(self) -> Self:
        self._configuration = tempfile.NamedTemporaryFile("w", prefix="contopic-pgbouncer-")
        self._configuration.write(
            f"[databases]\n* = host=127.0.0.1 port={self._postgres.port} user=contopic\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n"
        )
        self._configuration.flush()
        os.fchmod(self._configuration.fileno(), 0o644)
        self._process = subprocess.Popen(
            [str(PGBOUNCER), "--quiet", self._configuration.name], user=SERVER_USER
        )
        until(lambda: listening(self.port))
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        self._configuration.close()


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
