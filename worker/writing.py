"""Writing results on another thread while the next ones are worked out."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

BACKLOG = 12


@contextmanager
def in_background() -> Iterator[Callable[..., None]]:
    """Gives `later(function, *arguments)`. The calls run in order, and their errors are raised here."""
    calls: deque[Future[object]] = deque()

    def later(function: Callable[..., object], *arguments: Any) -> None:
        calls.append(thread.submit(function, *arguments))
        while calls and (calls[0].done() or len(calls) > BACKLOG):
            calls.popleft().result()

    with ThreadPoolExecutor(1, "writing") as thread:
        yield later
        for call in calls:
            call.result()
