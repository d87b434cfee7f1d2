"""Give each stored corpus's metadata columns their types. The documents stay as they are."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

BATCH_DOCUMENTS = 500

corpora = sa.table(
    "corpora", sa.column("id"), sa.column("folder"), sa.column("documents"), sa.column("read_as", sa.JSON)
)
documents = sa.table("documents", sa.column("folder"), sa.column("position"), sa.column("meta", sa.JSON))


def upgrade() -> None:
    link = op.get_bind()
    for corpus in link.execute(sa.select(corpora).where(corpora.c.folder.is_not(None))).all():
        # A new database has no corpus, and so need not load the readers.
        from engine.readers.columns.settling import settle_stored_types

        types = settle_stored_types(partial(_metadata, corpus), {}, corpus.read_as)
        read_as = corpus.read_as | {"column_types": types}
        link.execute(sa.update(corpora).where(corpora.c.id == corpus.id).values(read_as=read_as))


def _metadata(corpus: Any) -> Iterator[list[dict[str, Any]]]:
    everything = sa.select(documents.c.meta).where(documents.c.folder == corpus.folder)
    for first in range(0, corpus.documents or 0, BATCH_DOCUMENTS):
        batch = everything.where(documents.c.position.between(first, first + BATCH_DOCUMENTS - 1))
        yield [*op.get_bind().scalars(batch.order_by(documents.c.position))]
