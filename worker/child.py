"""The supervisor's end of the process that runs jobs."""

import multiprocessing
import signal
from contextlib import suppress

from store.groups import Seat
from store.jobs import Attempt
from worker import runner
from worker.memory import MemoryWatch


class Child:
    """A fresh interpreter, because a process forked after JAX has found its devices hangs."""

    def __init__(self, use_gpus: bool) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=runner.main, args=[theirs, use_gpus], name="contopic-runner")
        self._process.start()
        self.platform: str | None = None  # "cpu" or "gpu", once it has started
        theirs.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    @property
    def was_killed(self) -> bool:
        return self._process.exitcode == -signal.SIGKILL

    def started(self, seconds: float | None) -> bool:
        """Wait at most this long for it to find its devices, after which it can take a job."""
        if self.platform is None and self._pipe.poll(seconds):
            self.platform = self._receive()
        return self.platform is not None

    @property
    def pid(self) -> int:
        return self._process.pid or 0

    def begin(self, attempt: Attempt, seat: Seat | None) -> MemoryWatch:
        """Have it run an attempt, alone or in a group."""
        watch = MemoryWatch(self.pid)
        with suppress(BrokenPipeError):  # `failure` will tell that it has died.
            self._pipe.send((attempt, seat))
        return watch

    def ended(self, seconds: float) -> bool:
        """Wait at most this long for the attempt to end."""
        return self._pipe.poll(seconds)

    def failure(self) -> str:
        """Why the attempt that has ended should be repeated; empty if it should not."""
        if (answer := self._receive()) is not None:
            return answer
        code = self._process.exitcode or 0
        return f"its process died ({signal.strsignal(-code) if code < 0 else f'exit status {code}'})"

    def kill(self) -> None:
        """End it at once."""
        self._process.kill()
        self._process.join()

    def _receive(self) -> str | None:
        """Its next message, or None if it has died."""
        try:
            return self._pipe.recv_bytes().decode()
        except (EOFError, OSError):
            self._process.join(1)
            self.kill()
            return None
