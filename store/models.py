"""Finding a model by its id or by an alias, and the labels and marks that its topics were given."""

from collections.abc import Mapping

from sqlalchemy import Text, select
from sqlalchemy.orm import Session

from store.products import find
from store.tables.models import AliasRow, LabelRow, MarkRow, ModelRow, TaggingRow


def find_model(session: Session, name: str) -> ModelRow:
    """The model that an id or an alias stands for, in any status."""
    alias = session.get(AliasRow, name) if name.isprintable() and not name.startswith("model_") else None
    return find(session, ModelRow, alias.model_id if alias else name)


def given_labels(session: Session, model_id: str) -> dict[int, str]:
    """The labels by topic; a topic with none goes by its words."""
    return {row.topic: row.label for row in session.scalars(select(LabelRow).filter_by(model_id=model_id))}


def add_labels(session: Session, model_id: str, labels: Mapping[int, str]) -> None:
    """Label topics that have no label yet."""
    session.add_all(LabelRow(model_id=model_id, topic=topic, label=label) for topic, label in labels.items())


def given_marks(session: Session, model_id: str) -> dict[int, str]:
    """The marks by topic."""
    return {row.topic: row.mark for row in session.scalars(select(MarkRow).filter_by(model_id=model_id))}


def add_marks(session: Session, model_id: str, marks: Mapping[int, str]) -> None:
    """Mark topics that have no mark yet."""
    session.add_all(MarkRow(model_id=model_id, topic=topic, mark=mark) for topic, mark in marks.items())


def tagging_of(session: Session, model_id: str, corpus_id: str) -> TaggingRow | None:
    """The model's tagging of a corpus, in any status."""
    return session.scalar(select(TaggingRow).filter_by(model_id=model_id, corpus_id=corpus_id))


def models_with_examples(session: Session, corpus_id: str) -> list[ModelRow]:
    """The models of any corpus that have documents of this one among their examples."""
    listed = ModelRow.figures["example_corpus_ids"].cast(Text)
    return list(session.scalars(select(ModelRow).where(listed.contains(f'"{corpus_id}"', autoescape=True))))


def training_corpus_ids(session: Session, model: ModelRow) -> list[str]:
    """The corpora whose words went into a model's Φ: its own, and those of the models that it came from.

    A model records them as it is published, since its ancestors can be deleted. Those of 0.2.0 did not.
    """
    if (recorded := model.figures.get("training_corpus_ids")) is not None and model.status == "succeeded":
        return recorded
    payload = model.job.payload
    sources = [*payload.get("earlier", {}).values(), None if payload.get("afresh") else model.parent_id]
    ancestors = filter(None, (session.get(ModelRow, id) for id in filter(None, sources)))
    inherited = [id for ancestor in ancestors for id in training_corpus_ids(session, ancestor)]
    own = [model.corpus_id] if model.corpus_id and model.job.kind == "train" else []
    return list(dict.fromkeys([*inherited, *own]))
