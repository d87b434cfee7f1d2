"""Putting an API process or a worker process together."""

import os
import signal
import socket
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import get_args

import structlog
from alembic.util import CommandError
from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError

from cli.api import FirstServer, process_count
from store import garbage, logs
from store.database import OLDEST_SQLITE, UNAVAILABLE, empty_log
from store.migrate import migrate
from store.settings import Queue, settings
from worker import gpus
from worker.listener import listen
from worker.network import free_port
from worker.runner import NO_GPU
from worker.supervisor import Supervisor

log = structlog.get_logger()


def configure() -> None:
    """Check the settings and set up logs, or exit with the reason."""
    try:
        settings()
    except ValidationError as error:
        sys.exit("; ".join(f"CONTOPIC_{str(bad['loc'][0]).upper()}: {bad['msg']}" for bad in error.errors()))
    logs.configure()


def open_database() -> None:
    """Bring the database up to date, or exit with the reason."""
    if settings().embedded and sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE))
        sys.exit(
            f"This Python has SQLite {sqlite3.sqlite_version}, and contopic needs {oldest} or newer. "
            "Use another build of Python, or Postgres: set CONTOPIC_DATABASE_URL."
        )
    try:
        migrate()
    except CommandError:
        sys.exit("The database was written by a newer contopic. Upgrade this one, or restore a backup.")
    except (*UNAVAILABLE, DBAPIError, OSError) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        sys.exit(f"Cannot open the database: {cause}. Check CONTOPIC_DATABASE_URL or CONTOPIC_DATA_DIR.")


def serve(host: str, port: int, once_listening: Callable[[str], None] | None = None) -> None:
    """Answer requests until a signal comes. `once_listening` gets the URL, in a thread of its own."""
    configure()
    listener = _bind(host, port)
    open_database()
    # uvicorn has its own handler while it runs, and then raises the signal again. An exception from here
    # could be swallowed by the garbage collector, or keep the worker from handing its job back.
    terminated = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    with _embedded_worker() if settings().embedded else nullcontext(), suppress(KeyboardInterrupt):
        server = FirstServer(process_count())
        listener.listen()
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        log.info("serving", url=url, data=str(settings().data_dir) if settings().embedded else "database")
        if once_listening:
            threading.Thread(target=once_listening, args=[url], daemon=True).start()
        if not terminated.is_set():
            server.run([listener])


def _bind(host: str, port: int) -> socket.socket:
    from app.http.access import is_loopback

    if not (is_loopback(host) or settings().write_keys or settings().read_keys):
        sys.exit(f"With no key, anyone who reaches {host} could read and delete. Set CONTOPIC_WRITE_KEYS.")
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
    try:
        listener.bind((host, port))
    except OSError as error:
        sys.exit(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port.")
    return listener


def work(queues: Sequence[str]) -> None:
    """Run jobs until a signal comes."""
    configure()
    if unknown := set(queues) - set(get_args(Queue)):
        sys.exit(f"There is no queue {unknown.pop()!r}. Use cpu or gpu.")
    if settings().embedded:
        sys.exit("A worker needs CONTOPIC_DATABASE_URL. Without one, `contopic serve` runs its own worker.")
    _check_worker_address()
    open_database()
    supervisor = _gpu_supervisor(queues) if "gpu" in queues else Supervisor(queues)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: threading.Thread(target=supervisor.stop).start())
    threading.Thread(target=listen, args=[queues], daemon=True).start()
    log.info("working", queues=queues)
    supervisor.run()


def _check_worker_address() -> None:
    if address := settings().worker_address:
        try:
            free_port()
        except OSError as error:
            sys.exit(f"Cannot listen on {address}: {error.strerror}. Check CONTOPIC_WORKER_ADDRESS.")


def _gpu_supervisor(queues: Sequence[str]) -> Supervisor:
    """A supervisor whose runner has a GPU of its own, or an exit with the reason."""
    gpus.reserve()
    supervisor = Supervisor(queues)
    if not supervisor.finds_gpu():
        sys.exit(
            f"With {gpus.VISIBLE}={os.environ[gpus.VISIBLE]}, {NO_GPU}, "
            "and start no more workers with --queue gpu than there are GPUs."
        )
    return supervisor


@contextmanager
def _embedded_worker() -> Iterator[None]:
    supervisor = Supervisor(get_args(Queue))
    thread = threading.Thread(target=supervisor.run)
    thread.start()
    try:
        yield
    finally:
        supervisor.stop()
        thread.join()
        with suppress(*UNAVAILABLE):
            garbage.collect()
        empty_log()
