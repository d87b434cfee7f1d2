"""Bringing the database's schema up to date."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from sqlalchemy import func, select

from store.database import engine, writing

LOCK = 0x636F6E74


def migrate() -> None:
    """Apply the migrations that are due, in one transaction. Processes that start together take turns."""
    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    with writing() as session:
        if engine().dialect.name == "postgresql":
            session.execute(select(func.set_config("idle_in_transaction_session_timeout", "0", True)))
            session.execute(select(func.pg_advisory_xact_lock(LOCK)))
        config.attributes["connection"] = session.connection()
        command.upgrade(config, "head")
