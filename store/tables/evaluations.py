"""Evaluations of one model, and comparisons of several."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from store.tables.base import Json
from store.tables.folders import Product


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
