"""Corpora and taggings are lists of folders; files are shared; alerts and webhooks are stored."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for table in ("corpora", "taggings"):
        op.add_column(table, sa.Column("next_number", sa.Integer(), nullable=False, server_default="0"))
        op.add_column(table, sa.Column("later_pieces", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("corpora", sa.Column("removed", sa.LargeBinary()))
    op.add_column("corpora", sa.Column("purged", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("folders", sa.Column("owner_id", sa.Text()))
    op.add_column("folders", sa.Column("retired_at", sa.Double()))
    op.add_column("jobs", sa.Column("result", sa.JSON(none_as_null=True)))
    op.add_column("job_needs", sa.Column("is_part", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE job_needs SET is_part = NOT must_succeed")
    op.execute("UPDATE corpora SET next_number = coalesce(documents, 0)")
    op.execute(
        "UPDATE taggings SET next_number = (SELECT next_number FROM corpora WHERE id = taggings.corpus_id)"
    )
    op.create_table(
        "links",
        sa.Column("folder", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("source", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["folder"], ["folders.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["source"], ["folders.id"]),
        sa.PrimaryKeyConstraint("folder", "name", "position"),
    )
    op.create_index(op.f("ix_links_source"), "links", ["source"])
    op.create_table(
        "announced_alerts",
        sa.Column("tagging_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["tagging_id"], ["taggings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("tagging_id", "key"),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("receiver", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", "receiver"),
    )
    op.create_index(op.f("ix_deliveries_receiver_due_at"), "deliveries", ["receiver", "due_at"])
