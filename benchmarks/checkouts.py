"""A service that runs the code of any checkout, to compare releases side by side."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.harness.backends import listening, until
from tests.harness.service import Service


@contextmanager
def serving(checkout: Path, **settings: object) -> Iterator[Service]:
    """An embedded service, by default with as many API processes as it chooses."""
    with tempfile.TemporaryDirectory(prefix="contopic-") as folder, Service(Path(folder)) as service:
        service.settings |= {"api_processes": "", "log_level": "warning", **settings}
        command = [sys.executable, "-m", "cli", "serve", "--port", str(service.port)]
        service.server = subprocess.Popen(command, cwd=checkout, env=service.environment, process_group=0)
        service.processes.append(service.server)
        until(lambda: listening(service.port))
        yield service
