"""A service of your own, in a child process."""

import atexit
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from .client import Client
from .errors import ContopicError
from .user_data import FilePath

# -P keeps a file such as app.py in the current folder from passing for one of the service's packages.
COMMAND = [sys.executable, "-P", "-m", "cli", "embedded"]

_started: dict[Path | None, "EmbeddedClient"] = {}


class EmbeddedClient(Client):
    """A client whose service stops when the client is closed, or when this process ends in any way."""

    def __init__(self, folder: Path | None = None, **options: Any) -> None:
        self._owner = os.getpid()
        self._process, address = _launch(folder)
        super().__init__(address["url"], address["key"], **options)
        atexit.register(self.close)

    @property
    def is_running(self) -> bool:
        """Whether its service is."""
        return self._process.poll() is None

    def close(self) -> None:
        """Stop the service. A temporary folder goes with it."""
        atexit.unregister(self.close)
        super().close()
        if os.getpid() == self._owner:  # A forked process leaves its parent's service running.
            _stop(self._process)


def start(folder: FilePath | None = None) -> EmbeddedClient:
    """Start a service that only this client has the key to. It needs the package `contopic`.

    Corpora and models are kept in `folder`. With none, they last as long as the service does. A second
    call with the same folder gives the same client, so a notebook's cell can be run again.
    """
    resolved = None if folder is None else Path(folder).expanduser().resolve()
    if resolved not in _started or not _started[resolved].is_running:
        _started[resolved] = EmbeddedClient(resolved)
    return _started[resolved]


def _launch(folder: Path | None) -> tuple[subprocess.Popen[bytes], dict[str, str]]:
    """The service's process, once it listens, with its URL and its key."""
    if not any(metadata.distributions(name="contopic")):
        raise ContopicError(
            "An embedded service needs the package contopic, and only its client is installed. "
            "Install it too, or connect to a running service with Client(url)."
        )
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            COMMAND + ([os.fspath(folder)] if folder else []),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,  # Interrupting a cell must not stop the service.
        )
        assert process.stdout
        try:
            if line := process.stdout.readline():
                return process, json.loads(line)
            process.wait()
            log.seek(0)
            *_, cause = ["it gave no reason.", *log.read().decode(errors="replace").strip().splitlines()]
            raise ContopicError(f"The embedded service did not start: {cause}")
        except BaseException:
            _stop(process)
            raise


def _stop(process: subprocess.Popen[bytes]) -> None:
    """The service ends when its standard input gives a line, or closes."""
    if process.stdin and not process.stdin.closed:
        with suppress(BrokenPipeError), process:  # Leaving it closes the pipes and waits.
            process.stdin.write(b"\n")
