"""The first schema."""

from alembic import op

from store.tables import Row

revision = "0001"
down_revision = None


def upgrade() -> None:
    Row.metadata.create_all(op.get_bind())
    if op.get_bind().dialect.name == "postgresql":
        # Dense floats do not compress, and trying costs more than the write.
        op.execute("ALTER TABLE chunks ALTER COLUMN data SET STORAGE EXTERNAL")
