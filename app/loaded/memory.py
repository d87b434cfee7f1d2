"""What the API keeps in memory between requests, within bounds."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache, cached

T = TypeVar("T")


class BoundedCache:
    """The values used last, up to `limit` bytes. Threads that want one value load it once."""

    def __init__(self, limit: int, size: Callable[[Any], int]) -> None:
        # A value over the limit is kept alone: loading it for every request would take no less memory.
        values: LRUCache = LRUCache(limit, lambda value: min(size(value), limit))
        self._get = cached(values, lambda key, _: key, condition=threading.Condition())(
            lambda _, load: load()
        )

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        """The value for a key that always means the same, from `load` if it is not here."""
        return self._get(key, load)
