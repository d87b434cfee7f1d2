"""The labels that a model's topics were given, by users or by the model that it replaced."""

from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from store.tables.taggings import LabelRow


def given_labels(session: Session, model_id: str) -> dict[int, str]:
    """The labels by topic; a topic with none goes by its words."""
    return {row.topic: row.label for row in session.scalars(select(LabelRow).filter_by(model_id=model_id))}


def add_labels(session: Session, model_id: str, labels: Mapping[int, str]) -> None:
    """Label topics that have no label yet."""
    session.add_all(LabelRow(model_id=model_id, topic=topic, label=label) for topic, label in labels.items())
