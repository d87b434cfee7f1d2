"""Removing what deleted products, lost attempts and broken uploads leave behind."""

import threading

from sqlalchemy import delete, exists, select, tuple_

from store import redis_cache
from store.database import empty_log, reading, writing
from store.settings import settings
from store.tables.base import Now, Row
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.folders import ChunkRow, FolderRow, Product
from store.tables.jobs import ACTIVE, AnswerRow, JobRow, OfferRow

KEEP_SECONDS = 24 * 3600
ROWS_AT_ONCE: dict[type[Row], int] = {ChunkRow: 8, DocumentRow: 5000}

# Set when this process has deleted something that SQLite's log still holds.
log_holds_deleted = threading.Event()


def collect() -> None:
    """Drop the folders that nothing holds, and the records that have expired."""
    owned = (exists().where(product.folder == FolderRow.id) for product in Product.__subclasses__())
    read_from = exists().where(CorpusRow.upload == FolderRow.id)
    finished = exists().where(JobRow.id == FolderRow.job_id, JobRow.status.not_in(ACTIVE))
    abandoned = FolderRow.job_id.is_(None) & (
        FolderRow.touched_at < Now() - settings().abandoned_upload_seconds
    )
    with reading() as session:
        garbage = session.scalars(
            select(FolderRow.id).where(finished | abandoned, ~read_from, *(~o for o in owned))
        ).all()
    for folder in garbage:
        drop(folder)
    _expire()
    _uncache()
    if log_holds_deleted.is_set():
        log_holds_deleted.clear()
        if not empty_log():
            log_holds_deleted.set()


def _uncache() -> None:
    """Remove deleted folders from Redis, also those that went while it was unreachable."""
    if cached := redis_cache.folders():
        with reading() as session:
            existing = set(session.scalars(select(FolderRow.id)))
        for folder in cached - existing:
            redis_cache.forget(folder)


def _expire() -> None:
    """Forget old idempotency keys, dead workers' offers, and old jobs whose products are deleted."""
    references = FolderRow.job_id, *(product.job_id for product in Product.__subclasses__())
    holders = [exists().where(job_id == JobRow.id) for job_id in references]
    orphans = delete(JobRow).where(JobRow.finished_at < Now() - KEEP_SECONDS, *(~held for held in holders))
    with writing(final=False) as session:
        session.execute(delete(AnswerRow).where(AnswerRow.created_at < Now() - KEEP_SECONDS))
        session.execute(delete(OfferRow).where(OfferRow.seen_at < Now() - KEEP_SECONDS))
        session.connection().execute(orphans)


def drop(folder: int) -> None:
    """Delete a folder in short transactions, so that other writers get their turn."""
    for table, limit in ROWS_AT_ONCE.items():
        key = table.__table__.primary_key
        some = select(*key).filter_by(folder=folder).limit(limit)
        while True:
            with writing(final=False) as session:
                if not session.connection().execute(delete(table).where(tuple_(*key).in_(some))).rowcount:
                    break
    with writing() as session:
        session.execute(delete(FolderRow).filter_by(id=folder))
    log_holds_deleted.set()
