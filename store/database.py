"""Connections to Postgres or SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from typing import Any, TypeVar

import orjson
from sqlalchemy import URL, Engine, Select, create_engine, event, text
from sqlalchemy.exc import InterfaceError, InternalError, OperationalError, TimeoutError
from sqlalchemy.orm import Session

from store.settings import settings

T = TypeVar("T")
# The database is down, busy or full: no fault of the request's, and worth trying again.
UNAVAILABLE = (OperationalError, InterfaceError, InternalError, TimeoutError)
OLDEST_SQLITE = (3, 35)  # The first with RETURNING.

# The connections that this process keeps open. Under load it opens as many again.
pool_size = 10


def _dumps(value: Any) -> str:
    """Unlike json, orjson writes NaN as null, as Postgres needs, and knows NumPy."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS).decode()


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in (
        "busy_timeout=30000",
        "page_size=16384",
        "journal_mode=WAL",
        "wal_autocheckpoint=4096",
        "journal_size_limit=67108864",
        "foreign_keys=ON",
        "secure_delete=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _sqlite_file() -> str:
    settings().data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    return str(settings().data_dir / "contopic.db")


@cache
def engine() -> Engine:
    """This process's pool of connections."""
    pool = partial(
        create_engine,
        pool_size=pool_size,
        max_overflow=pool_size,
        json_serializer=_dumps,
        json_deserializer=orjson.loads,
        hide_parameters=True,
    )
    if settings().embedded:
        sqlite = pool(URL.create("sqlite", database=_sqlite_file()))
        event.listen(sqlite, "connect", _set_up_sqlite)
        return sqlite
    from store import postgres  # An embedded service is spared the import of psycopg.

    server = pool("postgresql+psycopg://", pool_pre_ping=True)
    event.listen(server, "do_connect", lambda cparams, **_: postgres.connect(cparams["context"]), named=True)
    return server


@cache
def _autocommit() -> Engine:
    return engine().execution_options(isolation_level="AUTOCOMMIT")


def reading() -> Session:
    """A session for queries, to use in `with`. Its rows stay readable afterwards."""
    return Session(_autocommit(), expire_on_commit=False)


def read_value(query: Select[T], **parameters: Any) -> T | None:
    """The first value that a query finds. For one that is asked again and again, this spares a session."""
    with _autocommit().connect() as connection:
        return connection.scalar(query, parameters)


@contextmanager
def writing(final: bool = True) -> Iterator[Session]:
    """One transaction. Keep it short: on SQLite it shuts out every other writer.

    On SQLite, one that is not `final` reaches the disk with the next that is. Only a crash of the machine
    can lose it, which ends its writer too. Postgres can crash on its own, so there every commit waits.
    """
    with Session(engine(), expire_on_commit=False) as session, session.begin():
        if engine().dialect.name == "sqlite":
            session.execute(text(f"PRAGMA synchronous={'FULL' if final else 'NORMAL'}"))
            session.execute(text("BEGIN IMMEDIATE"))
        else:
            # A frozen worker must not keep its locks for longer than its lease.
            milliseconds = int(settings().lease_seconds * 1000)
            session.execute(text(f"SET LOCAL idle_in_transaction_session_timeout = {milliseconds}"))
        yield session


def empty_log() -> bool:
    """Empty SQLite's write-ahead log, which keeps copies of deleted rows. False if it is in use just now."""
    if not settings().embedded:
        return True
    # Writers wait while this waits for readers, so it gives up soon.
    with (
        closing(sqlite3.connect(_sqlite_file(), timeout=0.2)) as connection,
        suppress(sqlite3.OperationalError),
    ):
        busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not busy
    return False
