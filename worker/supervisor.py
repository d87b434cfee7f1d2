"""A worker's loops: a main lane for any job, a side lane for short ones, webhooks and tidying up."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import structlog

from store import garbage, tempdirs
from store.settings import settings
from store.wakeups import wakeup
from worker.deliveries import start_delivering
from worker.lane import Lane
from worker.runner import SHORT_KINDS

IDLE_SECONDS = 1
SIDE_POLL_SECONDS = 0.25
COLLECT_SECONDS = 5
# The side lane's process costs memory and seconds of CPU. It starts when a short job has waited for longer
# than an idle worker would take to find it, or in advance beside a long job, and ends when it is not needed.
PATIENCE_SECONDS, LONG_JOB_SECONDS, UNNEEDED_SECONDS = 1, 30, 120

log = structlog.get_logger()

# Set while this process's main lane has nothing to do.
idle = threading.Event()


class Supervisor:
    """The same in `contopic worker` and inside an embedded `contopic serve`."""

    def __init__(self, queues: Sequence[str]) -> None:
        self._stopping = threading.Event()
        self._main = Lane(queues, self._stopping)
        # A GPU's memory has room for one process only.
        self._side = Lane([queue for queue in queues if queue != "gpu"], self._stopping, SHORT_KINDS)
        self._serves_cpu = "cpu" in queues
        self._main.open()

    def finds_gpu(self) -> bool:
        """Wait for the runner to start, and say whether it has a GPU. Without one, it is ended."""
        child = self._main.open()
        child.started(None)
        if child.platform != "gpu":
            self._main.close()
        return child.platform == "gpu"

    def run(self) -> None:
        """Work until `stop` is called."""
        threading.Thread(target=self._tidy, daemon=True).start()
        start_delivering(self._stopping)
        side = threading.Thread(target=self._work_beside)
        side.start()
        try:
            while not self._stopping.is_set():
                wakeup.clear()
                if not self._main.work(on_claim=idle.clear) and not self._stopping.is_set():
                    idle.set()
                    wakeup.wait(IDLE_SECONDS)
        finally:
            self._stopping.set()
            self._main.close()
            side.join()
            self._side.close()
            tempdirs.collect()

    def stop(self) -> None:
        """Hand back the jobs in hand, and make `run` return."""
        self._stopping.set()
        wakeup.set()

    def _work_beside(self) -> None:
        """While the main lane is busy, run the short jobs that would wait behind it."""
        needed_at = none_waited_at = time.monotonic()
        while self._serves_cpu and not self._stopping.wait(SIDE_POLL_SECONDS):
            now, busy_since = time.monotonic(), self._main.busy_since
            if busy_since is None:
                none_waited_at = now
                if now - needed_at > UNNEEDED_SECONDS:
                    self._side.close()
            elif (
                self._side.child
                or now - busy_since > LONG_JOB_SECONDS
                or now - none_waited_at > PATIENCE_SECONDS
            ):
                while self._side.work():
                    pass
                needed_at = none_waited_at = time.monotonic()
            elif not self._side.has_work():
                none_waited_at = now

    def _tidy(self) -> None:
        """Collect garbage, and leave a sign of life for health checks."""
        while not self._stopping.wait(COLLECT_SECONDS):
            with suppress(OSError):
                settings().cache_dir.mkdir(parents=True, exist_ok=True)
                (settings().cache_dir / "worker-alive").touch()
            tempdirs.collect()
            try:
                garbage.collect()
            except Exception:
                log.warning("cannot collect garbage just now", exc_info=True)
