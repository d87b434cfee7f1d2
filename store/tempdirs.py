"""A process's temporary files, which are collected however it ends."""

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

PREFIX = "contopic-runner-"


def claim() -> None:
    """Keep this process's temporary files in a folder that it locks for as long as it lives."""
    folder = Path(tempfile.mkdtemp())
    lock(folder)
    tempfile.tempdir = str(folder.rename(folder.with_name(PREFIX + folder.name)))


def collect() -> None:
    """Remove the folders whose runners have died."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if (handle := lock(folder)) is not None:
                shutil.rmtree(folder, ignore_errors=True)
                os.close(handle)


def lock(folder: Path) -> int | None:
    """A handle that locks the folder until it is closed or this process ends; None if another holds it."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        return None
    return handle
