"""How many cores this process may keep busy, and pools of threads that use them."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    """The cores that it may run on, but no more than a container's or a service's CPU quota pays for."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min([cores, *map(_quota, _cgroup_folders())]))


def _cgroup_folders() -> list[Path]:
    """The folders of its control groups and their parents, whose quotas all apply."""
    folders = []
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []:
        _, controllers, group = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            own = Path(group.lstrip("/"))
            folders += [CGROUPS / controllers / each for each in (own, *own.parents)]
    return folders


def _quota(folder: Path) -> float:
    """In cores, from the files of version 2 of control groups, or else of version 1."""
    for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
        with suppress(OSError):
            quota, period = " ".join((folder / name).read_text() for name in names).split()
            return int(quota) / int(period) if quota.isdigit() else math.inf
    return math.inf


@contextmanager
def on_all_cores() -> Iterator[Callable]:
    """Gives a `map` that runs on a thread a core, and meanwhile keeps BLAS to the thread that calls it.

    SciPy multiplies on one core. BLAS uses all, but is several times slower when another process is busy too.
    """
    with blas().limit(limits=1), ThreadPoolExecutor(usable_cores()) as pool:
        yield pool.map


@cache
def blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def cancelling_pool(threads: int, name: str) -> Iterator[Executor]:
    """A pool that drops its waiting work when an error, such as a job's cancellation, leaves the block."""
    pool = ThreadPoolExecutor(threads, name)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def in_background(backlog: int) -> Iterator[Callable[..., None]]:
    """Gives `later(function, *arguments)`. The calls run in order, and their errors are raised here.

    `later` waits while more than `backlog` calls are unfinished.
    """
    calls: deque[Future[object]] = deque()

    def later(function: Callable[..., object], *arguments: Any) -> None:
        calls.append(thread.submit(function, *arguments))
        while calls and (calls[0].done() or len(calls) > backlog):
            calls.popleft().result()

    with ThreadPoolExecutor(1, "writing") as thread:
        yield later
        for call in calls:
            call.result()
