"""Connections to Postgres that give up on a server which has stopped answering.

A frozen server's kernel still takes every byte, so no timeout of TCP's ends the wait, and a limit on a
statement's time would also end honest long ones. Instead, a silence is checked over a second connection.
"""

import re
import threading
import time
from typing import Any, TypeVar
from urllib.parse import quote

import psycopg
from cachetools import TTLCache, cached
from psycopg.abc import AdaptContext, PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import ConnectionTimeout

from store.settings import settings

T = TypeVar("T")
SILENCE_SECONDS = 2
# After a timeout, requests are refused at once for so long, or they would pile up behind each other's waits.
PAUSE_SECONDS = 2
# The URL's own parameters win over these.
DEFAULTS = {"connect_timeout": 3, "tcp_user_timeout": 15_000, "keepalives_idle": 10, "keepalives_interval": 2}

_paused_until = 0.0


def parameters(url: str) -> dict[str, Any]:
    """What to connect with, as libpq reads the URL. Unlike libpq, this takes a bare % or space as itself."""
    escaped = re.sub(r"%(?![0-9A-Fa-f]{2})| ", lambda found: quote(found[0]), url)
    return (
        DEFAULTS | conninfo_to_dict(re.sub(r"^[\w+]+", "postgresql", escaped)) | {"client_encoding": "utf8"}
    )


def connect(adapters: AdaptContext) -> psycopg.Connection:
    """A new connection. It keeps no state in its session, which a pooler may swap between transactions."""
    if time.monotonic() < _paused_until:
        raise ConnectionTimeout("the server did not answer a moment ago")
    try:
        return WatchedConnection.connect(context=adapters, prepare_threshold=None, **_configured())
    except ConnectionTimeout:
        _pause()
        raise


class WatchedConnection(psycopg.Connection):
    """Waits for an answer only for as long as the server answers others."""

    def wait(self, gen: PQGen[T], *given: Any, **named: Any) -> T:
        try:
            return super().wait(self._watch(gen), *given, **named)
        except ConnectionTimeout:
            self.pgconn.finish()
            raise

    def _watch(self, steps: PQGen[T]) -> PQGen[T]:
        """The same steps. psycopg resumes them when the socket is ready, and ten times a second anyway."""
        try:
            wanted, heard_at = next(steps), time.monotonic()
            while True:
                if ready := (yield wanted):
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > SILENCE_SECONDS:
                    if not self._worth_waiting():
                        raise ConnectionTimeout("the server has stopped answering")
                    heard_at = time.monotonic()
                wanted = steps.send(ready)
        except StopIteration as end:
            return end.value

    def _worth_waiting(self) -> bool:
        return _answers(self.info.host, self.info.hostaddr, self.info.port)


class ProbeConnection(WatchedConnection):
    """Gives up at the first silence."""

    def _worth_waiting(self) -> bool:
        return False


@cached(TTLCache(16, ttl=1), condition=threading.Condition())
def _answers(host: str, hostaddr: str, port: int) -> bool:
    """Whether this server answers a query. A pooler in front of it would accept a connection regardless."""
    server: dict[str, Any] = _configured() | {"host": host, "hostaddr": hostaddr, "port": port}
    try:
        with ProbeConnection.connect(autocommit=True, **server) as probe:
            probe.execute("SELECT 1")
    except ConnectionTimeout:
        _pause()
        return False
    except psycopg.OperationalError:
        pass  # A refusal, such as of one connection too many, is an answer.
    return True


def _configured() -> dict[str, Any]:
    url = settings().database_url
    return parameters(url.get_secret_value()) if url else {}


def _pause() -> None:
    global _paused_until
    _paused_until = time.monotonic() + PAUSE_SECONDS
