"""The service that the Python client starts: on a free port, with its own key, until its parent ends."""

import json
import os
import secrets
import signal
import sys
import tempfile
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import httpx
import typer

from cli.service import import_processes

# What the environment says of another installation must not apply to this one.
FOREIGN_SETTINGS = ("DATABASE_URL", "REDIS_URL", "SECRETS_DIR", "READ_KEYS", "CORS_ORIGINS")


def embedded(folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Serve from this folder or a temporary one, and print the URL and the key as a line of JSON."""
    key = secrets.token_hex(24)
    with nullcontext(folder) if folder else tempfile.TemporaryDirectory(prefix="contopic-") as data_dir:
        for name in FOREIGN_SETTINGS:
            os.environ.pop(f"CONTOPIC_{name}", None)
        os.environ.update(CONTOPIC_DATA_DIR=str(data_dir), CONTOPIC_WRITE_KEYS=key)
        os.environ.setdefault("CONTOPIC_LOG_LEVEL", "warning")
        os.environ.setdefault("CONTOPIC_API_PROCESSES", "1")  # It has one client.
        import_processes().serve("127.0.0.1", 0, partial(_attend_to_parent, key))


def _attend_to_parent(key: str, url: str) -> None:
    """Standard input is a pipe, to which the parent writes to say stop. It closes if the parent dies."""
    with suppress(BrokenPipeError, httpx.HTTPError):
        # Only a server that answers reliably obeys a signal: during its imports, one can be lost.
        httpx.get(f"{url}/health", timeout=None, trust_env=False)
        print(json.dumps({"url": url, "key": key}), flush=True)
        os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
