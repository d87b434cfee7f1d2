"""How benchmarks time work, and print what they found."""

import time
from collections.abc import Callable, Iterable, Mapping

from tabulate import tabulate


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def show(title: str, rows: Iterable[Mapping[str, object]]) -> None:
    """A Markdown table with a column for each key, and floats to three significant figures."""
    cells = [{name: figure(value) for name, value in row.items()} for row in rows]
    print(f"\n### {title}\n\n{tabulate(cells, 'keys', 'github', disable_numparse=True)}", flush=True)


def figure(value: object) -> object:
    if not isinstance(value, float):
        return value
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}" if abs(value) < 1 else f"{value:#.3g}"
