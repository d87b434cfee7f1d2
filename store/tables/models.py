"""Topic models, and what is kept beside them: taggings, labels, aliases, evaluations and discoveries."""

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from store.tables.base import Json, Row
from store.tables.folders import GrowingProduct, Product


class ModelRow(Product):
    """`options` are as requested until the model is published, then as resolved.

    An imported model has no corpus. Its arrays are the file "model" of its folder.
    """

    __tablename__ = "models"
    noun = "model"

    name: Mapped[str | None]
    corpus_id: Mapped[str | None] = mapped_column(ForeignKey("corpora.id"), index=True)
    parent_id: Mapped[str | None] = mapped_column(index=True)  # Deleting a model hands its children on.
    options: Mapped[Json]
    figures: Mapped[Json] = mapped_column(default=dict)
    encoder: Mapped[Json | None]
    # What the user asked for, in this round or an earlier one: "auto" even if it then got none.
    requested_encoder: Mapped[str] = mapped_column(default="auto", server_default="auto")
    # Each has the `value` that training settled on, its `reason`, and what the request `asked` for.
    unit: Mapped[Json | None]
    sentiment: Mapped[Json | None]
    verdict: Mapped[Json | None]
    stop_reason: Mapped[str | None]
    warnings: Mapped[list[str]] = mapped_column(default=list)
    changes: Mapped[list[Json]] = mapped_column(JSON, default=list, server_default="[]")
    seeds: Mapped[list[list[str]]] = mapped_column(JSON, default=list, server_default="[]")
    stop_words: Mapped[list[str]] = mapped_column(default=list, server_default="[]")

    @property
    def corpus_ids(self) -> list[str]:
        return [*super().corpus_ids, *self.figures.get("example_corpus_ids", [])]

    @property
    def origin(self) -> str:
        """How it came about."""
        if self.job.kind != "train":
            return {"import": "imported", "edit": "edited"}[self.job.kind]
        if self.job.payload.get("replaces"):
            return "replaced"
        return "continued" if self.options.get("continue_from") else "trained"


class DiscoveryRow(Product):
    """The themes of a corpus that a model lacks."""

    __tablename__ = "discoveries"
    noun = "discovery"

    model_id: Mapped[str] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"), index=True)
    corpus_id: Mapped[str] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), index=True)


class EncoderRow(Product):
    """A sentence encoder's files, kept once for all models that use it. Its id is their digest."""

    __tablename__ = "encoders"
    noun = "encoder"

    name: Mapped[str]


class TaggingRow(GrowingProduct):
    """One corpus's θ and tags under one model. The training corpus's shares the model's job and folder.

    It is behind while its `next_number` is below the corpus's.
    """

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


class WrittenNameRow(Row):
    """What a language model wrote for a `node` of the tree: a topic, or a theme.

    `sources` are the numbers of the corpus's documents that it was shown lines of.
    """

    __tablename__ = "written_names"

    model_id: Mapped[str] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"), primary_key=True)
    node: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    summary: Mapped[str]
    corpus_id: Mapped[str | None] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), index=True)
    sources: Mapped[list[int]] = mapped_column(JSON)

    def copy_for(self, model_id: str) -> "WrittenNameRow":
        values = {column.key: getattr(self, column.key) for column in self.__table__.columns}
        return WrittenNameRow(**values | {"model_id": model_id})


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


class EvaluationRow(Product):
    """Measures of a model that a user asked for."""

    __tablename__ = "evaluations"
    noun = "evaluation"

    model_id: Mapped[str] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"), index=True)
    corpus_id: Mapped[str | None]  # No foreign key: the results outlive the corpus.
    options: Mapped[Json]
    documents: Mapped[int] = mapped_column(default=0)


class ComparisonRow(Product):
    """Models trained on one corpus with several topic counts or seeds."""

    __tablename__ = "comparisons"
    noun = "comparison"

    corpus_id: Mapped[str] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), index=True)
    model_ids: Mapped[list[str]]
