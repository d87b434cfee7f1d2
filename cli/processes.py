"""Putting an API process or a worker process together."""

import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import get_args

from pydantic import ValidationError

from store import logs
from store.database import UNAVAILABLE
from store.migrate import migrate
from store.settings import Queue, settings
from worker.listener import listen
from worker.supervisor import Supervisor

SHUTDOWN_SECONDS = 3


def start() -> None:
    """Check the settings and bring the database up to date, or exit with the reason."""
    try:
        settings()
    except ValidationError as error:
        sys.exit(
            "; ".join(f"CONTOPIC_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        )
    logs.configure()
    try:
        migrate()
    except (*UNAVAILABLE, OSError) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        sys.exit(f"Cannot open the database: {cause}. Check CONTOPIC_DATABASE_URL or CONTOPIC_DATA_DIR.")


def serve(host: str, port: int) -> None:
    """Answer requests until a signal comes."""
    start()
    # uvicorn raises the signal again once it has stopped; the worker must still hand its job back.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _embedded_worker() if settings().embedded else nullcontext():
        import uvicorn

        from app.main import create_app

        uvicorn.run(
            create_app(),
            host=host,
            port=port,
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )


def work(queues: Sequence[str]) -> None:
    """Run jobs until a signal comes."""
    start()
    supervisor = Supervisor(queues)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: threading.Thread(target=supervisor.stop).start())
    threading.Thread(target=listen, args=[queues], daemon=True).start()
    supervisor.run()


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
