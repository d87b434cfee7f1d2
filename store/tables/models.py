"""Topic models, and their encoders."""

from sqlalchemy import ForeignKey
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
    options: Mapped[Json]
    figures: Mapped[Json] = mapped_column(default=dict)
    encoder: Mapped[Json | None]
    verdict: Mapped[Json | None]
    stop_reason: Mapped[str | None]
    warnings: Mapped[list[str]] = mapped_column(default=list)


class EncoderRow(Product):
    """A sentence encoder's files, kept once for all models that use it. Its id is their digest."""

    __tablename__ = "encoders"
    noun = "encoder"

    name: Mapped[str]
