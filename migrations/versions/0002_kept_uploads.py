"""A corpus keeps its upload. Those of 0.1.0 have none."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("corpora", sa.Column("upload", sa.BigInteger(), nullable=True))
    op.create_index(op.f("ix_corpora_upload"), "corpora", ["upload"])
