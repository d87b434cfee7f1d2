"""Commands that run the service."""

import os
import platform
import sys
from pathlib import Path
from secrets import token_hex
from types import ModuleType
from typing import Annotated

import typer

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


def refuse_windows() -> None:
    """Exit on Windows. The service's modules need the file locks and signals of POSIX even to be imported."""
    if platform.system() == "Windows":
        sys.exit(
            "The service does not run on Windows itself. Run it in WSL or Docker, and use it from Windows."
        )


def import_processes() -> ModuleType:
    """The module `cli.processes`, whose imports take too long for --help and the client's commands."""
    refuse_windows()
    from cli import processes

    return processes


def serve(
    port: Port = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, keys are needed.")
    ] = "127.0.0.1",
) -> None:
    """Run the API and the dashboard. With no database set, it keeps its own, and runs its own worker."""
    import_processes().serve(host, port)


def worker(
    queue: Annotated[list[str], typer.Option(help="cpu or gpu; repeat it to serve both.")] = ["cpu"],  # noqa: B006
) -> None:
    """Run jobs, with CONTOPIC_DATABASE_URL and CONTOPIC_REDIS_URL set."""
    import_processes().work(queue)


def migrate() -> None:
    """Bring the database's schema up to date. `serve` and `worker` also do so as they start."""
    processes = import_processes()
    processes.configure()
    processes.open_database()


def secrets(
    folder: Annotated[Path, typer.Argument(help="Where to keep them: CONTOPIC_SECRETS_DIR.")],
    postgres: Annotated[str, typer.Option(help="The database's host and port.")] = "postgres:5432",
    redis: Annotated[str, typer.Option(help="Redis's host and port.")] = "redis:6379",
) -> None:
    """Generate the passwords and API keys of a new installation. Those that exist are kept."""
    generate_secrets(folder, postgres, redis)


def demo(port: Port = 8000) -> None:
    """Serve, train on a bundled sample, and show its topics and one word in two senses."""
    os.environ.setdefault("CONTOPIC_LOG_LEVEL", "warning")
    os.environ.setdefault("CONTOPIC_API_PROCESSES", "1")  # More would start while it trains, and delay that.
    processes = import_processes()
    from cli import demo

    processes.serve("127.0.0.1", port, once_listening=demo.show)


def generate_secrets(folder: Path, postgres: str, redis: str) -> None:
    """Write each secret that the folder lacks, as a file that only its owner can read."""

    def keep(name: str, value: str) -> str:
        path, draft = folder / name, folder / f".{name}"
        if not path.exists():
            draft.touch(mode=0o600)
            draft.write_text(value)
            draft.rename(path)
        return path.read_text()

    folder.mkdir(parents=True, exist_ok=True)
    postgres_password = keep("postgres_password", token_hex(24))
    redis_password = keep("redis_password", token_hex(24))
    keep("redis.conf", f"requirepass {redis_password}\n")
    keep("contopic_database_url", f"postgresql://contopic:{postgres_password}@{postgres}/contopic")
    keep("contopic_redis_url", f"redis://:{redis_password}@{redis}")
    keep("contopic_write_keys", token_hex(24))
    keep("contopic_read_keys", token_hex(24))
