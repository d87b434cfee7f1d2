"""A model remembers the encoder that was asked for, apart from the one that it got."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

# What 0.2.0 wrote of an encoder that a request gave or inherited, of an imported one, and of an outage.
GIVEN = "The request asked for none.", "The request named it."
IMPORTED = "The model file says so."
FELL_BACK = "The model was trained on words alone, which"


def upgrade() -> None:
    op.add_column("models", sa.Column("requested_encoder", sa.Text(), nullable=False, server_default="auto"))
    columns = (sa.column(name) for name in ("id", "parent_id", "requested_encoder"))
    models = sa.table("models", *columns, *(sa.column(name, sa.JSON) for name in ("encoder", "warnings")))
    link = op.get_bind()
    rows = {row.id: row for row in link.execute(sa.select(models))}
    for id, row in rows.items():
        if (requested := _requested(row, rows)) != "auto":
            link.execute(sa.update(models).where(models.c.id == id).values(requested_encoder=requested))


def _requested(row: Any, rows: dict[str, Any]) -> str:
    """0.2.0 passed a parent's encoder on as if the request had named it, so the first to have it decides."""
    if not row.encoder:
        return "auto"
    name = row.encoder["name"]
    while (parent := rows.get(row.parent_id)) and parent.encoder and parent.encoder["name"] == name:
        row = parent
    if row.encoder["reason"] == IMPORTED:
        return "auto" if any(warning.startswith(FELL_BACK) for warning in row.warnings) else name
    return name if row.encoder["reason"] in GIVEN else "auto"
