"""Runs Alembic on the database that the settings name."""

from contextlib import nullcontext

from alembic import context

from store.database import engine
from store.tables import Row

given = context.config.attributes.get("connection")
with nullcontext(given) if given else engine().begin() as connection:
    context.configure(connection=connection, target_metadata=Row.metadata, render_as_batch=True)
    context.run_migrations()
