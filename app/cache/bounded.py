"""Caches with a limit in bytes, for what the API keeps in memory between requests."""

import threading
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, TypeVar

from cachetools import LRUCache, cached

from engine.corpus.group import Arrays
from store.settings import settings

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


@cache
def _arrays() -> BoundedCache:
    return BoundedCache(
        settings().model_cache_bytes // 4, lambda arrays: sum(a.nbytes for a in arrays.values())
    )


def cached_arrays(key: tuple, load: Callable[[], Arrays]) -> Arrays:
    """Arrays that never change, from memory if they were used lately."""
    return _arrays().get(key, load)
