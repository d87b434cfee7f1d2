"""How benchmarks time work, and print what they found."""

import os
import platform
import re
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path

import numpy as np
from tabulate import tabulate


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def machine() -> str:
    """The hardware and the versions that the figures belong to. Needs Linux."""
    processor = re.findall(r"model name\s*: (.*)|$", Path("/proc/cpuinfo").read_text())[0]
    versions = (
        f"{name} {version(name)}" for name in ("jax", "bigartm10", "tomotopy", "scikit-learn", "gensim")
    )
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {processor}; Python {platform.python_version()}, {', '.join(versions)}"


def show(title: str, rows: Iterable[Mapping[str, object]]) -> None:
    """A Markdown table with a column for each key, and floats to three significant figures."""
    cells = [{name.replace("|", "\\|"): figure(value) for name, value in row.items()} for row in rows]
    print(f"\n### {title}\n\n{tabulate(cells, 'keys', 'github', disable_numparse=True)}", flush=True)


def figure(value: object) -> object:
    if not isinstance(value, float | np.floating):
        return value
    if np.isnan(value):
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}" if abs(value) < 2 else f"{value:#.3g}"
