"""Telling workers that there is work. They also look for themselves, so a lost wake-up costs a second."""

import threading

import rq
from redis import Redis
from rq.serializers import JSONSerializer

from store.redis_cache import if_reachable

# Wakes the worker of this process, if it has one.
wakeup = threading.Event()


def rq_queue(name: str, redis: Redis) -> rq.Queue:
    """The RQ queue that carries this job queue's wake-ups."""
    return rq.Queue(f"contopic-{name}", redis, serializer=JSONSerializer)


def wake(queue: str) -> None:
    """Wake one worker that serves this queue."""
    wakeup.set()
    if_reachable(
        lambda redis: rq_queue(queue, redis).enqueue(
            "worker.listener.wake_supervisor", job_timeout=-1, ttl=60, result_ttl=0, failure_ttl=60
        )
    )
