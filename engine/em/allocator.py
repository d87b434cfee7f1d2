"""Keeping freed memory for the next pass, where the C library is glibc.

By default it returns each W × T temporary to the system, and faulting it in again takes a fifth of a pass.
"""

import ctypes
import platform

# Parameters of mallopt(3).
TRIM_THRESHOLD, MMAP_MAX, ARENA_MAX = -1, -4, -8

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_freed_memory() -> None:
    """From now on, all threads share one heap that does not shrink by itself."""
    if _glibc:
        for parameter, value in (ARENA_MAX, 1), (MMAP_MAX, 0), (TRIM_THRESHOLD, -1):
            _glibc.mallopt(parameter, value)


def release_freed_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
