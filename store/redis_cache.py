"""Redis, and the bounded read-through cache in it. Losing either loses nothing."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import structlog
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from store.settings import settings

T = TypeVar("T")
PAUSE_SECONDS = 2
KEEP_SECONDS = 24 * 3600
# The set of the folders that may have chunks here.
FOLDERS = "contopic:cache:folders"

# Stores a value, then drops the oldest ones until the cache is within its bound again.
REMEMBER = """
local key, order, total = KEYS[1], KEYS[2], KEYS[3]
if not redis.call('SET', key, ARGV[1], 'NX', 'EX', ARGV[3]) then return end
redis.call('SADD', KEYS[4], ARGV[4])
redis.call('RPUSH', order, #ARGV[1] .. ' ' .. key)
local used = redis.call('INCRBY', total, #ARGV[1])
while used > tonumber(ARGV[2]) do
    local size, oldest = string.match(redis.call('LPOP', order) or used .. ' ' .. key, '(%d+) (.*)')
    redis.call('DEL', oldest)
    used = redis.call('DECRBY', total, size)
end
"""
# One step, so that no chunk can come in between and stay unlisted.
FORGET = """
for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('UNLINK', key) end
redis.call('SREM', KEYS[1], ARGV[2])
"""

_paused_until = 0.0


def connect(patience: float | None = 2) -> Redis | None:
    """A new client that waits `patience` seconds for an answer, or None if no Redis is configured."""
    url = settings().redis_url
    if url is None:
        return None
    return Redis.from_url(
        url.get_secret_value(), socket_connect_timeout=1, socket_timeout=patience, retry=Retry(NoBackoff(), 1)
    )


client = cache(connect)


def if_reachable(call: Callable[[Redis], T]) -> T | None:
    """The result of a call to Redis, or None. After a failure, Redis is left alone for a moment."""
    global _paused_until
    redis = client()
    if redis is None or time.monotonic() < _paused_until:
        return None
    try:
        return call(redis)
    except RedisError as error:
        _paused_until = time.monotonic() + PAUSE_SECONDS
        structlog.get_logger().warning("going on without Redis", cause=type(error).__name__)
        return None


def through(folder: int, name: str, read: Callable[[], bytes]) -> bytes:
    """What `read` gives, from the cache if it is there. A name in a folder always means the same bytes."""
    key = f"contopic:chunk:{folder}:{name}"
    value: Any = if_reachable(lambda redis: redis.get(key))
    if value is None:
        value = read()
        keys = key, "contopic:cache:order", "contopic:cache:bytes", FOLDERS
        limit = int(settings().redis_cache_bytes)
        if_reachable(lambda redis: redis.eval(REMEMBER, len(keys), *keys, value, limit, KEEP_SECONDS, folder))
    return value


def folders() -> set[int]:
    """The folders that may have chunks in the cache."""
    members: Any = if_reachable(lambda redis: redis.smembers(FOLDERS))
    return set(map(int, members or ()))


def forget(folder: int) -> None:
    """Remove a folder's chunks. Their bytes count towards the bound until their turn to go comes."""
    if_reachable(lambda redis: redis.eval(FORGET, 1, FOLDERS, f"contopic:chunk:{folder}:*", folder))
