"""Keeping freed memory for the next pass, where the C library is glibc.

By default it returns each W × T temporary to the system, and faulting it in again takes a fifth of a pass.
"""

import ctypes
import mmap
import platform

# Parameters of mallopt(3).
TRIM_THRESHOLD, MMAP_MAX, ARENA_MAX = -1, -4, -8

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_freed_memory() -> None:
    """From now on, all threads share one heap that does not shrink by itself."""
    if _glibc:
        for parameter, value in (ARENA_MAX, 1), (MMAP_MAX, 0), (TRIM_THRESHOLD, -1):
            _glibc.mallopt(parameter, value)


def use_huge_pages(size: int) -> None:
    """Ask that the heap's next `size` bytes be in huge pages, as NumPy does for its arrays but XLA does not.

    Rows are read in the random order of words, and with small pages most of them would also miss the TLB.
    """
    if _glibc:
        _glibc.malloc.restype = ctypes.c_void_p
        if start := _glibc.malloc(ctypes.c_size_t(size)):
            page = ctypes.c_void_p(start - start % mmap.PAGESIZE)
            _glibc.madvise(page, ctypes.c_size_t(size), mmap.MADV_HUGEPAGE)
            _glibc.free(ctypes.c_void_p(start))


def release_freed_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
