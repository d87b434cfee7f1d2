"""Webhooks that have not been delivered yet, and the alerts that have been told of."""

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from store.tables.base import Now, Row


class DeliveryRow(Row):
    """One message for one receiver, which goes by a digest, since an address may hold a secret."""

    __tablename__ = "deliveries"
    __table_args__ = (Index(None, "receiver", "due_at"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    receiver: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[str]
    attempts: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[float] = mapped_column(default=Now())
    due_at: Mapped[float] = mapped_column(default=Now())


class AnnouncedAlertRow(Row):
    """An alert that has been sent. `key` names its period and what moved, so that it is sent once."""

    __tablename__ = "announced_alerts"

    tagging_id: Mapped[str] = mapped_column(ForeignKey("taggings.id", ondelete="CASCADE"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
