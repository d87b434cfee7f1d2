"""Child processes, none of which outlives the process that started it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager


def follow_parent() -> None:
    """From now on only the parent decides when this process ends, unless the parent dies first."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


@contextmanager
def process_pool(size: int) -> Iterator[Executor]:
    """A pool for work that holds the GIL. It drops its waiting work when an error leaves the block.

    Each process is a fresh interpreter, because one forked after JAX has found its devices hangs.
    """
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _join_pool)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _join_pool() -> None:
    follow_parent()
    # A pool that has lost a process ends the others with this signal, and waits for them.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
