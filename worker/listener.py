"""The RQ worker that turns wake-ups from Redis into work for this process's supervisor."""

import time
from collections.abc import Sequence

import structlog
from rq import SimpleWorker
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty

from store import redis_cache
from store.wakeups import rq_queue, wakeup
from worker.supervisor import idle

RECONNECT_SECONDS = 1


class Listener(SimpleWorker):
    """Runs in a thread beside the supervisor, which handles the signals."""

    death_penalty_class = TimerDeathPenalty
    max_connection_wait_time = RECONNECT_SECONDS

    def _install_signal_handlers(self) -> None:
        pass


def wake_supervisor() -> None:
    """The only RQ job. It lasts until the supervisor is idle, leaving other wake-ups to other workers."""
    idle.clear()
    wakeup.set()
    idle.wait()


def listen(queues: Sequence[str]) -> None:
    """Take wake-ups for ever. An RQ worker quits if Redis fails as a job ends, so another follows it."""
    while redis := redis_cache.connect(patience=None):
        try:
            names = [rq_queue(name, redis) for name in queues]
            Listener(names, connection=redis, serializer=JSONSerializer, worker_ttl=30).work(
                logging_level="ERROR"
            )
        except Exception:
            structlog.get_logger().warning("cannot listen to Redis just now", exc_info=True)
        time.sleep(RECONNECT_SECONDS)
