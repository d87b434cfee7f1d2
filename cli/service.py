"""Commands that run the service."""

import os
import platform
import sys
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

commands = typer.Typer()

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


def import_processes() -> ModuleType:
    """`cli.processes`, which needs the file locks and signals of POSIX even to be imported."""
    if platform.system() == "Windows":
        sys.exit(
            "The service does not run on Windows itself. Run it in WSL or Docker, and use it from Windows."
        )
    from cli import processes

    return processes


@commands.command()
def serve(
    port: Port = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, keys are needed.")
    ] = "127.0.0.1",
) -> None:
    """Run the API and the dashboard. With no database set, it keeps its own, and runs its own worker."""
    import_processes().serve(host, port)


@commands.command()
def worker(
    queue: Annotated[list[str], typer.Option(help="cpu or gpu; repeat it to serve both.")] = ["cpu"],  # noqa: B006
) -> None:
    """Run jobs, with CONTOPIC_DATABASE_URL and CONTOPIC_REDIS_URL set."""
    import_processes().work(queue)


@commands.command()
def migrate() -> None:
    """Bring the database's schema up to date. `serve` and `worker` also do so as they start."""
    processes = import_processes()
    processes.configure()
    processes.open_database()


@commands.command()
def secrets(
    folder: Annotated[Path, typer.Argument(help="Where to keep them: CONTOPIC_SECRETS_DIR.")],
    postgres: Annotated[str, typer.Option(help="The database's host and port.")] = "postgres:5432",
    redis: Annotated[str, typer.Option(help="Redis's host and port.")] = "redis:6379",
) -> None:
    """Generate the passwords and API keys of a new installation. Those that exist are kept."""
    from cli.secrets import generate

    generate(folder, postgres, redis)


@commands.command()
def demo(port: Port = 8000) -> None:
    """Serve, train on a bundled sample, and show its topics and one word in two senses."""
    os.environ.setdefault("CONTOPIC_LOG_LEVEL", "warning")
    os.environ.setdefault("CONTOPIC_API_PROCESSES", "1")  # More would start while it trains, and delay that.
    processes = import_processes()
    from cli import demo

    processes.serve("127.0.0.1", port, once_listening=demo.show)
