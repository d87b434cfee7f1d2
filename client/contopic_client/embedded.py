"""A service of your own, in a child process."""

import atexit
import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from .client import Client
from .errors import ContopicError
from .user_data import FilePath

# These would mix the user's modules, such as an app.py, or the user's Python into the service's.
IMPORT_VARIABLES = ("PYTHONPATH", "PYTHONHOME")

_started: dict[Path | None, "EmbeddedClient"] = {}


class EmbeddedClient(Client):
    """A client whose service stops when the client is closed, or when this process ends in any way."""

    def __init__(self, folder: Path | None = None, **options: Any) -> None:
        self._owner = os.getpid()
        self._process, announced = _launch(folder)
        self._temporary_folder = announced.get("temporary_folder")
        super().__init__(announced["url"], announced["key"], **options)
        atexit.register(self.close)

    @property
    def is_running(self) -> bool:
        """Whether its service is still running."""
        return self._process.poll() is None

    def close(self) -> None:
        """Stop the service. A temporary folder goes with it."""
        atexit.unregister(self.close)
        super().close()
        if os.getpid() == self._owner:  # A forked process leaves its parent's service running.
            _stop(self._process)
            if self._temporary_folder:  # A service that was killed could not remove it.
                shutil.rmtree(self._temporary_folder, ignore_errors=True)


def start(folder: FilePath | None = None) -> EmbeddedClient:
    """Start a service that only this client has the key to. It needs the `contopic` command.

    Corpora and models are kept in `folder`. With none, they last as long as the service does. A second
    call with the same folder gives the same client, so a notebook's cell can be run again.
    """
    resolved = None if folder is None else Path(folder).expanduser().resolve()
    if resolved not in _started or not _started[resolved].is_running:
        _started[resolved] = EmbeddedClient(resolved)
    return _started[resolved]


def _find_command() -> str:
    """The `contopic` command: in this environment, in the clone that this client came from, or on PATH."""
    folders = [sysconfig.get_path("scripts"), *_clone_scripts(), *os.get_exec_path()]
    if command := shutil.which("contopic", path=os.pathsep.join(folders)):
        return command
    raise ContopicError(
        "start() needs the command `contopic`, which is neither on PATH nor in the .venv of the clone that "
        "this client was installed from. Run `make install` in that clone, or `pipx install .` in any. "
        "To use a service that is running, call Client(url)."
    )


def _clone_scripts() -> list[str]:
    """Where `make install` puts the command, if this client was installed by `pip install ./client`."""
    for installed in metadata.distributions(name="contopic-client"):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        if "dir_info" in origin:
            return [str(Path(unquote(urlsplit(origin["url"]).path)).parent / ".venv" / "bin")]
    return []


def _isolated_environment() -> dict[str, str]:
    """This process's variables, changed so that the service imports nothing of the user's."""
    kept = {name: value for name, value in os.environ.items() if name not in IMPORT_VARIABLES}
    # JAX would take three quarters of a GPU at once, which the notebook beside it may need.
    kept.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return kept | {"PYTHONSAFEPATH": "1"}  # Otherwise its children would import from the current folder.


def _launch(folder: Path | None) -> tuple[subprocess.Popen[bytes], dict[str, str]]:
    """The service's process, once it listens, and what it announced: its URL, key and temporary folder."""
    command = [_find_command(), "embedded", *([os.fspath(folder)] if folder else [])]
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command,
            env=_isolated_environment(),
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
