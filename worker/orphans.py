"""Making sure that no child outlives the process that started it."""

import multiprocessing
import os
import signal
import threading


def follow_parent() -> None:
    """From now on only the parent decides when this process ends, unless the parent dies first."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
