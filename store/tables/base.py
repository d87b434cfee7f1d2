"""What all tables share: naming, column types, ids and the database's clock."""

import secrets
import time
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, DateTime, Double, MetaData, Text
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import DeclarativeBase
from sqlalchemy.sql.expression import FunctionElement

Json = dict[str, Any]


class Row(DeclarativeBase):
    """The base of every table."""

    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        str: Text,
        float: Double,
        datetime: DateTime,
        Json: JSON(none_as_null=True),
        list[str]: JSON(none_as_null=True),
    }


def new_id(prefix: str) -> str:
    """A unique id; those with one prefix sort by age."""
    return f"{prefix}_{time.time_ns() // 1000:013x}{secrets.token_hex(4)}"


class Now(FunctionElement[float]):
    """Seconds since 1970 by the database's clock, the only one that all processes share."""

    type = Double()
    inherit_cache = True


@compiles(Now, "postgresql")
def _postgres_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"
