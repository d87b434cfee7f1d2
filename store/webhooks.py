"""Messages for the operator's receivers. Each is stored in the transaction of what it tells of."""

import hashlib
from datetime import UTC, datetime

import orjson
from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from store.database import reading, writing
from store.settings import settings
from store.tables.base import Json, Now, new_id
from store.tables.jobs import JobRow
from store.tables.webhooks import DeliveryRow

# The pauses after failed attempts double from the first to the longest, until the message is too old.
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS, KEEP_SECONDS = 2, 3600, 3 * 24 * 3600
# Another worker repeats an attempt whose worker says nothing of it for so long.
ATTEMPT_SECONDS = 30


def receivers() -> dict[str, str]:
    """The addresses in the settings, by their digests."""
    urls = (url.get_secret_value() for url in settings().webhook_urls)
    return {hashlib.sha256(url.encode()).hexdigest()[:16]: url for url in urls}


def announce(session: Session, type: str, data: Json) -> None:
    """Store a message for every receiver."""
    message = {"type": type, "timestamp": datetime.now(UTC), "data": data}
    fields = {"id": new_id("msg"), "body": orjson.dumps(message).decode()}
    for receiver in receivers():
        session.execute(insert(DeliveryRow).values(receiver=receiver, **fields))


def announce_end(session: Session, job_id: str) -> None:
    """Tell that a job has ended. Its error and its result may quote documents, so they stay out."""
    if receivers():
        query = select(JobRow.id, JobRow.kind, JobRow.subject_id, JobRow.status).filter_by(id=job_id)
        job = session.execute(query).one()
        announce(session, f"job.{job.status}", job._asdict())


def claim(receiver: str) -> DeliveryRow | None:
    """Begin an attempt at the receiver's message that has been due longest."""
    due = DeliveryRow.receiver == receiver, DeliveryRow.due_at <= Now()
    with reading() as session:
        id = session.scalar(select(DeliveryRow.id).where(*due).order_by(DeliveryRow.due_at).limit(1))
    if id is None:
        return None
    begin = update(DeliveryRow).values(attempts=DeliveryRow.attempts + 1, due_at=Now() + ATTEMPT_SECONDS)
    with writing(final=False) as session:
        return session.scalar(begin.where(DeliveryRow.id == id, *due).returning(DeliveryRow))


def settle(delivery: DeliveryRow, was_taken: bool) -> None:
    """End an attempt: the message is forgotten, or else due again after a pause."""
    key = {"id": delivery.id, "receiver": delivery.receiver}
    pause = min(FIRST_PAUSE_SECONDS * 2 ** (delivery.attempts - 1), LONGEST_PAUSE_SECONDS)
    change = delete(DeliveryRow) if was_taken else update(DeliveryRow).values(due_at=Now() + pause)
    with writing(final=False) as session:
        session.execute(change.filter_by(**key))


def expire(session: Session) -> int:
    """Give up the messages that are too old, also those of receivers that have left the settings."""
    too_old = delete(DeliveryRow).where(DeliveryRow.created_at < Now() - KEEP_SECONDS)
    return session.connection().execute(too_old).rowcount
