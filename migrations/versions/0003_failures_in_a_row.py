"""Count a job's failures since its last checkpoint."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("failures_in_a_row", sa.Integer(), nullable=False, server_default="0"))
