"""Faults of TMPDIR, each in force while a file of its name lies in the folder FAULTS."""

import os
import signal
import sys
from pathlib import Path

FAULTS = Path(os.environ["FAULTS"])
real_open = os.open


def open_on_a_full_disk(path, flags, *arguments, **options):
    """With `full`, every new temporary file is /dev/full; with `full-for-unnamed`, each nameless one."""
    if str(path).startswith(os.environ["TMPDIR"]) and flags & os.O_RDWR:
        is_named = flags & os.O_CREAT
        if (FAULTS / "full").exists() or (not is_named and (FAULTS / "full-for-unnamed").exists()):
            if is_named:
                Path(path).symlink_to("/dev/full")
            return real_open("/dev/full", os.O_RDWR)
    return real_open(path, flags, *arguments, **options)


def die_before_tidying(event, arguments):
    """With `kill`, the process is killed as it is about to remove its first temporary file."""
    is_temporary = event == "os.remove" and str(arguments[0]).startswith(os.environ["TMPDIR"])
    if is_temporary and (FAULTS / "kill").exists() and Path(arguments[0]).stat().st_size:
        os.kill(os.getpid(), signal.SIGKILL)


os.open = open_on_a_full_disk
sys.addaudithook(die_before_tidying)
