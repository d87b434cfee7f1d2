"""Work in a fresh process, and the memory that a process has needed."""

import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any


def apart(function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """The function's result, from a process that has compiled and allocated nothing before."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments, **named).result()


def peak_megabytes(pid: int | str = "self") -> float:
    """The most resident memory that the process has had. Needs Linux."""
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6
