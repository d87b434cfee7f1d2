"""The names that a language model wrote: finding them, handing them on, and erasing them."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from store.numbering import Numbering
from store.problems import Problem
from store.settings import settings
from store.tables.models import ModelRow, WrittenNameRow

# After any other change to a topic, its name may no longer be true of it.
SAME_SUBJECT = ("kept", "assigned", "returned")


def check_naming_is_on() -> None:
    """Refuse to name unless the operator has set a server."""
    if settings().naming_url is None:
        raise Problem(
            409,
            "No server is set to write names. The operator sets CONTOPIC_NAMING_URL and "
            "CONTOPIC_NAMING_MODEL, for the API and every worker.",
        )


def written_names(session: Session, model_id: str) -> dict[int, WrittenNameRow]:
    """By topic, and then by theme."""
    query = select(WrittenNameRow).filter_by(model_id=model_id).order_by(WrittenNameRow.node)
    return {row.node: row for row in session.scalars(query)}


def inherit_names(session: Session, child: ModelRow) -> None:
    """Copy those of the parent's topics that kept their subjects. The child's tree has other themes."""
    if (parent := child.parent_id and session.get(ModelRow, child.parent_id)) and child.changes:
        changed = {t for each in child.changes if each["kind"] not in SAME_SUBJECT for t in each["topics"]}
        session.add_all(
            row.copy_for(child.id)
            for node, row in written_names(session, parent.id).items()
            if node < parent.options["topics"] and node not in changed
        )


def purge_names(session: Session, corpus_id: str, numbering: Numbering) -> None:
    """Delete those that were written from a document which the corpus no longer has: they may quote it."""
    for row in session.scalars(select(WrittenNameRow).filter_by(corpus_id=corpus_id)).all():
        if not numbering.holds(row.sources).all():
            session.delete(row)
