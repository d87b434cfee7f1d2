"""A model has a parent, changes, seeds and stop words; topics have marks; discoveries are stored."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

LISTS = "changes", "seeds", "stop_words"


def upgrade() -> None:
    op.add_column("models", sa.Column("parent_id", sa.Text(), nullable=True))
    op.create_index(op.f("ix_models_parent_id"), "models", ["parent_id"])
    for name in LISTS:
        op.add_column(
            "models", sa.Column(name, sa.JSON(none_as_null=True), nullable=False, server_default="[]")
        )
    op.create_table(
        "topic_marks",
        sa.Column("model_id", sa.Text(), nullable=False),
        sa.Column("topic", sa.Integer(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("model_id", "topic"),
    )
    op.create_table(
        "discoveries",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("model_id", sa.Text(), nullable=False),
        sa.Column("corpus_id", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("folder", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["folder"], ["folders.id"]),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"]),
        sa.PrimaryKeyConstraint("id"),
    )
    for column in ("model_id", "corpus_id", "job_id", "folder"):
        op.create_index(op.f(f"ix_discoveries_{column}"), "discoveries", [column])
    _fill_from_requests()


def _fill_from_requests() -> None:
    """Earlier models' parents, seeds and stop words stand in their options and in their jobs' payloads."""
    columns = (sa.column(name, sa.JSON) for name in ("options", "seeds", "stop_words"))
    models = sa.table("models", sa.column("id"), sa.column("job_id"), sa.column("parent_id"), *columns)
    jobs = sa.table("jobs", sa.column("id"), sa.column("payload", sa.JSON))
    link = op.get_bind()
    rows = link.execute(
        sa.select(models.c.id, models.c.options, jobs.c.payload).join(jobs, jobs.c.id == models.c.job_id)
    ).all()
    ids = {row.id for row in rows}
    for id, options, payload in rows:
        parent = payload.get("replaces") or payload.get("earlier", {}).get(options.get("continue_from"))
        seeded = [each for each in options.get("regularizers", []) if each["name"] == "seed_words"]
        values = {
            "parent_id": parent if parent in ids else None,
            "seeds": [words for each in seeded for words in each["words"]],
            "stop_words": options.get("vocabulary", {}).get("extra_stop_words", []),
        }
        link.execute(sa.update(models).where(models.c.id == id).values(values))
