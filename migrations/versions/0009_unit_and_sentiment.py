"""A model says whether its topics are from documents or clauses, and whether it reads sentiment."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

REASON = "The model is from a release that had no other."
UNIT = {"value": "document", "reason": REASON, "asked": "auto"}
SENTIMENT = {"value": False, "reason": REASON, "asked": "auto"}


def upgrade() -> None:
    for name in ("unit", "sentiment"):
        op.add_column("models", sa.Column(name, sa.JSON()))
    columns = (sa.column(name, sa.JSON) for name in ("options", "unit", "sentiment"))
    models = sa.table("models", sa.column("id"), sa.column("job_id"), *columns)
    jobs = sa.table("jobs", sa.column("id"), sa.column("status"), sa.column("kind"))
    # A training that has not ended will choose for itself. An edit has its parent's choice from the start.
    have_chosen = sa.select(jobs.c.id).where(sa.or_(jobs.c.status == "succeeded", jobs.c.kind == "edit"))
    link = op.get_bind()
    for row in link.execute(sa.select(models).where(models.c.job_id.in_(have_chosen))).all():
        options = row.options | {"unit": "document", "sentiment": False}
        link.execute(
            sa.update(models)
            .where(models.c.id == row.id)
            .values(options=options, unit=UNIT, sentiment=SENTIMENT)
        )
