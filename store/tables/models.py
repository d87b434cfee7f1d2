"""Topic models, their discoveries and their encoders."""

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from store.tables.base import Json
from store.tables.folders import Product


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
    verdict: Mapped[Json | None]
    stop_reason: Mapped[str | None]
    warnings: Mapped[list[str]] = mapped_column(default=list)
    changes: Mapped[list[Json]] = mapped_column(JSON, default=list, server_default="[]")
    seeds: Mapped[list[list[str]]] = mapped_column(JSON, default=list, server_default="[]")
    stop_words: Mapped[list[str]] = mapped_column(default=list, server_default="[]")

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
