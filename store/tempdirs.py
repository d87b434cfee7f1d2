"""A process's temporary files, which are collected however it ends.

They lie in a folder that the process locks. The kernel drops a lock with its process, so a folder that
anyone can lock has no owner left.
"""

import atexit
import errno
import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from store.problems import Problem

PREFIX = "contopic-process-"
COLLECT_SECONDS = 5
# Linux's folder for files that stay in memory.
SHARED_MEMORY = Path("/dev/shm")


@cache
def root() -> Path:
    """TMPDIR, as it was before this process claimed a folder in it."""
    return Path(tempfile.gettempdir())


@cache
def claim() -> Path:
    """The folder that holds all of this process's temporary files from now on."""
    collect()
    folder = locked_folder(root())
    tempfile.tempdir = str(folder)
    return folder


def locked_folder(parent: Path) -> Path:
    """A new folder, in `root()` or SHARED_MEMORY, that lasts as long as this process."""
    unnamed = Path(tempfile.mkdtemp(dir=parent))
    lock(unnamed)  # Before it has the name by which others would collect it.
    folder = unnamed.rename(parent / (PREFIX + unnamed.name))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def collect() -> None:
    """Remove the folders whose processes have died."""
    for parent in root(), SHARED_MEMORY:
        for folder in parent.glob(f"{PREFIX}*"):
            with suppress(OSError):
                if (handle := lock(folder)) is not None:
                    shutil.rmtree(folder, ignore_errors=True)
                    os.close(handle)


def keep_collecting() -> None:
    """Collect for as long as this process lives."""
    while True:
        time.sleep(COLLECT_SECONDS)
        with suppress(OSError):
            collect()
            os.utime(claim())  # Some systems clear TMPDIR of whatever has not changed for days.


@contextmanager
def needing_room(purpose: str) -> Iterator[None]:
    """Turns a full disk into a problem that says what the room was needed for."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise Problem(507, f"The service's disk is too full {purpose}. Free space in its TMPDIR.") from error


def lock(folder: Path) -> int | None:
    """A handle that locks the folder until it is closed or this process ends; None if another holds it."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        return None
    return handle
