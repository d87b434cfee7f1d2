"""The supervisor's end of the process that runs jobs."""

import multiprocessing
import signal

from store.jobs import Attempt
from worker import runner


class Child:
    """A fresh interpreter, because a process forked after JAX has found its devices hangs."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=runner.main, args=[theirs], name="contopic-runner")
        self._process.start()
        self._busy = False
        theirs.close()

    @property
    def ready(self) -> bool:
        """Whether it can take a job."""
        return not self._busy and self._process.is_alive()

    def begin(self, attempt: Attempt) -> None:
        """Have it run an attempt."""
        self._busy = True
        self._pipe.send_bytes(f"{attempt.job_id} {attempt.number}".encode())

    def ended(self, seconds: float) -> bool:
        """Wait at most this long for the attempt to end."""
        return self._pipe.poll(seconds)

    def failure(self) -> str:
        """Why the attempt that has ended should be repeated; empty if it should not."""
        self._busy = False
        try:
            return self._pipe.recv_bytes().decode()
        except (EOFError, OSError):
            self._process.join(1)
            code = self._process.exitcode or 0
            self.kill()
        if code == -signal.SIGKILL:
            return "its process was killed, most likely for want of memory"
        return f"its process died ({signal.strsignal(-code) if code < 0 else f'exit status {code}'})"

    def kill(self) -> None:
        """End it at once."""
        self._process.kill()
        self._process.join()
