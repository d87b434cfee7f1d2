"""Encoders are stored, and a model has an encoder and a verdict. Those of 0.1.0 have neither."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "encoders",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("folder", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["folder"], ["folders.id"]),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"]),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_encoders_folder"), "encoders", ["folder"])
    op.create_index(op.f("ix_encoders_job_id"), "encoders", ["job_id"])
    op.add_column("models", sa.Column("encoder", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("models", sa.Column("verdict", sa.JSON(none_as_null=True), nullable=True))
