"""Connections to Postgres or SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import orjson
from sqlalchemy import URL, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import InterfaceError, InternalError, OperationalError, TimeoutError
from sqlalchemy.orm import Session

from store.settings import settings

# The database is down, busy or full: no fault of the request's, and worth trying again.
UNAVAILABLE = (OperationalError, InterfaceError, InternalError, TimeoutError)
POSTGRES = {"connect_timeout": 3, "tcp_user_timeout": 15_000, "client_encoding": "utf8"}


def _url() -> URL:
    if named := settings().database_url:
        return make_url(named.get_secret_value()).set(drivername="postgresql+psycopg")
    settings().data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    return URL.create("sqlite", database=str(settings().data_dir / "contopic.db"))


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
    ):
        connection.execute(f"PRAGMA {pragma}")


def _set_up_postgres(connection: Any, _: object) -> None:
    # A frozen worker must not keep its locks for longer than its lease.
    connection.execute(f"SET idle_in_transaction_session_timeout = {int(settings().lease_seconds * 1000)}")
    connection.commit()


@cache
def engine() -> Engine:
    """This process's pool of connections."""
    url = _url()
    sqlite = url.get_backend_name() == "sqlite"
    pool = create_engine(
        url,
        connect_args={} if sqlite else POSTGRES,
        pool_pre_ping=not sqlite,
        pool_size=10,
        json_serializer=_dumps,
        json_deserializer=orjson.loads,
        hide_parameters=True,
    )
    event.listen(pool, "connect", _set_up_sqlite if sqlite else _set_up_postgres)
    return pool


@cache
def _autocommit() -> Engine:
    return engine().execution_options(isolation_level="AUTOCOMMIT")


def reading() -> Session:
    """A session for queries, to use in `with`. Its rows stay readable afterwards."""
    return Session(_autocommit(), expire_on_commit=False)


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
        yield session
