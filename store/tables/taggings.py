"""What applications keep beside a model: tagged corpora, topics' labels and marks, and aliases."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from store.tables.base import Row
from store.tables.folders import Product


class TaggingRow(Product):
    """One corpus's θ and tags under one model. The training corpus's shares the model's job and folder."""

    __tablename__ = "taggings"
    __table_args__ = (UniqueConstraint("model_id", "corpus_id"),)
    noun = "tagging"

    model_id: Mapped[str] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"))
    corpus_id: Mapped[str] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), index=True)


class LabelRow(Row):
    """A user's name for a topic."""

    __tablename__ = "topic_labels"

    model_id: Mapped[str] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"), primary_key=True)
    topic: Mapped[int] = mapped_column(primary_key=True)
    label: Mapped[str]


class MarkRow(Row):
    """A user's judgement of a topic: good or bad."""

    __tablename__ = "topic_marks"

    model_id: Mapped[str] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"), primary_key=True)
    topic: Mapped[int] = mapped_column(primary_key=True)
    mark: Mapped[str]


class AliasRow(Row):
    """A name that stands for a model's id."""

    __tablename__ = "aliases"

    name: Mapped[str] = mapped_column(primary_key=True)
    model_id: Mapped[str] = mapped_column(ForeignKey("models.id"), index=True)
