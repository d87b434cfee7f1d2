"""The API's processes. The first is `contopic serve` itself, which starts the others and replaces them.

Each listens on a socket of its own, on one port, and Linux deals connections out among them. uvicorn's own
workers share one socket, where the first to wake can take them all, and they outlive a killed parent.
"""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil
import structlog
import uvicorn

from app.http import api_processes
from engine.threads import usable_cores
from store import database, garbage, logs, tempdirs
from store.settings import settings
from store.wakeups import wakeup

SHUTDOWN_SECONDS = 3
# Longer than clients and proxies keep an idle connection, so that none is closed as it is reused.
KEEP_ALIVE_SECONDS = 75
REPLACE_SECONDS = 1
# With these, all their connections together stay below the 100 that Postgres allows by default.
MOST_BY_DEFAULT, FURTHER_POOL_SIZE = 8, 5
MEMORY_LIMITS = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")
# These are meant for an embedded worker, which runs in the first process.
FORWARDED_EVENTS = wakeup, garbage.log_holds_deleted

log = structlog.get_logger()
spawning = multiprocessing.get_context("spawn")


def process_count() -> int:
    """By default one for each core, as long as their model caches fit into half of the memory."""
    if sys.platform != "linux":
        return 1
    fitting = _memory_bytes() // max(2 * settings().model_cache_bytes, 1)
    return settings().api_processes or max(min(usable_cores(), fitting, MOST_BY_DEFAULT), 1)


def _memory_bytes() -> int:
    """The machine's memory, or a container's limit."""
    limits = [psutil.virtual_memory().total]
    for file in MEMORY_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(file.read_text()))
    return min(limits)


def server_config() -> uvicorn.Config:
    """Set an API process up. It imports the API only now, while an embedded runner starts on another core."""
    try:
        tempdirs.claim()
    except OSError as error:
        sys.exit(f"Cannot make a temporary folder: {error.strerror}. Free space in TMPDIR, or set another.")
    threading.Thread(target=tempdirs.keep_collecting, daemon=True).start()
    gc.disable()  # Collecting among the imports would take a quarter of their time.
    from app.main import create_app

    app = create_app()
    gc.freeze()  # Or each full collection would walk all that they made, for a tenth of a second.
    gc.enable()
    return uvicorn.Config(
        app,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )


class FirstServer(uvicorn.Server):
    """The first process's server. The others start once it is warm, so that they never delay it."""

    def __init__(self, count: int) -> None:
        self._count, self._ending, self._starting = count, threading.Event(), threading.Lock()
        self._others: dict[int, Any] = {}
        if count > 1:
            self._memory = spawning.RawArray("B", count * api_processes.RECORD.itemsize)
            # Not in TMPDIR: a write to a mapped file on a full disk kills the process.
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(tempdirs.locked_folder(tempdirs.SHARED_MEMORY))
            api_processes.attach(self._memory, 0)
        api_processes.own()["pid"] = os.getpid()
        super().__init__(server_config())

    async def startup(self, sockets: Any = None) -> None:
        await super().startup(sockets)
        [listener] = sockets
        for number in range(1, self._count):
            # Only now, so that a second `contopic serve` on this port is still refused.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, True)
            arguments = number, listener.family, listener.getsockname()
            threading.Thread(target=self._keep, args=arguments, daemon=True).start()

    async def shutdown(self, sockets: Any = None) -> None:
        with self._starting:
            self._ending.set()
        for number, process in self._others.items():
            if api_processes.records["pid"][number]:
                process.terminate()
            else:
                process.kill()
        await super().shutdown(sockets)
        for process in self._others.values():
            process.join(SHUTDOWN_SECONDS + 1)
            process.kill()
            process.join()
        tempdirs.collect()

    def _keep(self, number: int, family: int, address: Any) -> None:
        """Keep a process with this number running, and set the events that it forwards."""
        from app.cache.warming import wait_until_warm

        wait_until_warm()
        while True:
            forwarded, theirs = spawning.Pipe()
            arguments = self._memory, number, family, address, theirs
            process = spawning.Process(target=_serve_beside, args=arguments, daemon=True)
            with self._starting, theirs:
                if self._ending.is_set():
                    return
                process.start()
                self._others[number] = process
            with forwarded, suppress(EOFError, OSError):
                while True:
                    FORWARDED_EVENTS[forwarded.recv()].set()
            api_processes.records["pid"][number] = 0
            if self._ending.wait(REPLACE_SECONDS):
                return
            log.warning("API process died, and is replaced", pid=process.pid, status=process.exitcode)


def _serve_beside(memory: Any, number: int, family: int, address: Any, first: Connection) -> None:
    """A further process. It listens only once it is warm."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[first], daemon=True).start()
    logs.configure()
    database.pool_size = FURTHER_POOL_SIZE
    api_processes.attach(memory, number)
    for index in range(len(FORWARDED_EVENTS)):
        threading.Thread(target=_forward, args=[index, first], daemon=True).start()
    server = uvicorn.Server(server_config())
    from app.cache.warming import wait_until_warm

    wait_until_warm()
    listener = socket.socket(family, proto=socket.IPPROTO_TCP)
    for option in socket.SO_REUSEADDR, socket.SO_REUSEPORT:
        listener.setsockopt(socket.SOL_SOCKET, option, True)
    listener.bind(address)
    listener.listen()
    api_processes.join()
    log.info("API process ready", pid=os.getpid())
    server.run([listener])


def _end_with(first: Connection) -> None:
    """The first process sends nothing, so its pipe becomes readable only when it dies."""
    first.poll(None)
    os._exit(1)


def _forward(index: int, first: Connection) -> None:
    while FORWARDED_EVENTS[index].wait():
        FORWARDED_EVENTS[index].clear()
        first.send(index)
