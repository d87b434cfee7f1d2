"""Starting `contopic` and its runners without their imports, which take each two seconds of CPU.

They are real processes, forked by multiprocessing's fork server from one that has done the imports. So what
acts as an interpreter starts or imports has no effect on them: a `sitecustomize`, JAX's variables, and
CONTOPIC_MAX_UPLOAD_BYTES.
"""

import multiprocessing
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from multiprocessing import forkserver
from multiprocessing.context import ForkServerProcess, SpawnContext
from pathlib import Path
from typing import Any

multiprocessing.set_forkserver_preload(["tests.harness.preload"])


class ForkedProcess(ForkServerProcess):
    """A process with this environment and log, in this process group or, for 0, in one of its own.

    The processes that it asks multiprocessing to spawn are forked by the same server, and join its group.
    """

    def __init__(self, environment: Mapping[str, str], log: Path, process_group: int, **given: Any) -> None:
        super().__init__(**given)
        self._environment, self._log, self._process_group = dict(environment), log, process_group
        # The standard library has no public way to let a child use its parent's fork server.
        forkserver._forkserver.ensure_running()
        server = vars(forkserver._forkserver)
        self._server = {name: server.get(name) for name in ("_forkserver_address", "_forkserver_authkey")}

    def run(self) -> None:
        os.setpgid(0, self._process_group)
        os.environ.clear()
        os.environ.update(self._environment)
        sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        with self._log.open("ab") as log:
            for stream in sys.stdout, sys.stderr:
                os.dup2(log.fileno(), stream.fileno())
        vars(forkserver._forkserver).update(self._server, ensure_running=lambda: None)
        SpawnContext.Process = staticmethod(partial(ForkedProcess, os.environ, self._log, os.getpgrp()))
        super().run()


class ForkedCommand:
    """A command of `contopic`, with the methods of `subprocess.Popen` that the tests use."""

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str], log: Path) -> None:
        process = ForkedProcess(environment, log, 0, target=_run_command, args=[arguments])
        process.start()
        self._process, self.args, self.pid = process, arguments, process.pid
        self.terminate: Callable[[], None] = process.terminate
        self.kill: Callable[[], None] = process.kill

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> int:
        self._process.join(timeout)
        if (status := self.poll()) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return status


def _run_command(arguments: Sequence[str]) -> None:
    from cli.main import main

    main(arguments)
