"""The service that the Python client starts: on a free port, with its own key, until its parent ends."""

import json
import os
import secrets
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import httpx
import typer

from cli.service import import_processes, refuse_windows

# What the environment says of another installation must not apply to this one.
FOREIGN_SETTINGS = ("DATABASE_URL", "REDIS_URL", "SECRETS_DIR", "READ_KEYS", "CORS_ORIGINS")


def embedded(folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Serve from this folder or a temporary one, and print the URL and the key as a line of JSON."""
    refuse_windows()
    key = secrets.token_hex(24)
    with _own_temporary_folder() as temporary:
        for name in FOREIGN_SETTINGS:
            os.environ.pop(f"CONTOPIC_{name}", None)
        os.environ.update(CONTOPIC_DATA_DIR=str(folder or temporary), CONTOPIC_WRITE_KEYS=key)
        os.environ.setdefault("CONTOPIC_LOG_LEVEL", "warning")
        os.environ.setdefault("CONTOPIC_API_PROCESSES", "1")  # It has one client.
        import_processes().serve("127.0.0.1", 0, partial(_attend_to_parent, key, temporary))


@contextmanager
def _own_temporary_folder() -> Iterator[str]:
    """One folder for the temporary files of this process and its children.

    If this process is killed, its client removes the folder. If that is killed too, the next service does.
    """
    from store import tempdirs

    tempdirs.collect()
    tempdirs.claim()
    folder = os.environ["TMPDIR"] = tempfile.gettempdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _attend_to_parent(key: str, temporary_folder: str, url: str) -> None:
    """Standard input is a pipe, to which the parent writes to say stop. It closes if the parent dies."""
    with suppress(BrokenPipeError, httpx.HTTPError):
        # Only a server that answers reliably obeys a signal: during its imports, one can be lost.
        httpx.get(f"{url}/health", timeout=None, trust_env=False)
        print(json.dumps({"url": url, "key": key, "temporary_folder": temporary_folder}), flush=True)
        os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
