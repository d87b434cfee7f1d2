"""Removing what deleted products, lost attempts and broken uploads leave behind."""

import threading
from collections.abc import Callable
from functools import cache

import structlog
from sqlalchemy import ColumnElement, Executable, Select, delete, exists, or_, select, tuple_, update

from store import redis_cache, webhooks
from store.database import empty_log, reading, writing
from store.settings import settings
from store.tables.base import Now, Row
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.folders import ChunkRow, FolderRow, GrowingProduct, LinkRow, product_tables
from store.tables.jobs import ACTIVE, AnswerRow, JobRow, OfferRow

KEEP_SECONDS = 24 * 3600
# How long a request may go on reading a folder that has been merged into another.
RETIRED_SECONDS = 600
ROWS_AT_ONCE: dict[type[Row], int] = {ChunkRow: 8, DocumentRow: 5000}

# Set when this process has deleted something that SQLite's log still holds.
log_holds_deleted = threading.Event()


def collect(on_progress: Callable[[], None] = lambda: None) -> None:
    """Drop the folders that nothing holds, and the records that have expired."""
    with reading() as session:
        garbage = session.scalars(_unheld_folders()).all()
    for folder in garbage:
        drop(folder)
        on_progress()
    _expire()
    _uncache()
    if log_holds_deleted.is_set():
        log_holds_deleted.clear()
        if not empty_log():
            log_holds_deleted.set()


# Workers collect every few seconds, and building these statements takes longer than running them.
@cache
def _unheld_folders() -> Select[int]:
    owned = (exists().where(product.folder == FolderRow.id) for product in product_tables())
    read_from = exists().where(CorpusRow.upload == FolderRow.id)
    finished = exists().where(JobRow.id == FolderRow.job_id, JobRow.status.not_in(ACTIVE))
    abandoned = FolderRow.job_id.is_(None) & (
        FolderRow.touched_at < Now() - settings().abandoned_upload_seconds
    )
    return select(FolderRow.id).where(finished | abandoned, ~read_from, ~_is_piece(), *(~o for o in owned))


def _is_piece() -> ColumnElement[bool]:
    """Whether a folder is in a growing product's list, or left it so lately that it may still be read."""
    owners = (exists().where(table.id == FolderRow.owner_id) for table in GrowingProduct.__subclasses__())
    older_job = exists().where(JobRow.status == "running", JobRow.started_at <= FolderRow.retired_at)
    retired_at = FolderRow.retired_at
    return or_(*owners) & (retired_at.is_(None) | (retired_at > Now() - RETIRED_SECONDS) | older_job)


def _uncache() -> None:
    """Remove deleted folders from Redis, also those that went while it was unreachable."""
    if cached := redis_cache.folders():
        with reading() as session:
            existing = set(session.scalars(select(FolderRow.id)))
        for folder in cached - existing:
            redis_cache.forget(folder)


@cache
def _expiries() -> list[Executable]:
    """These forget old idempotency keys, dead workers' offers, and old jobs whose products are deleted.

    An erasure that was cut short forgets whom it was to erase.
    """
    references = FolderRow.job_id, *(product.job_id for product in product_tables())
    holders = [exists().where(job_id == JobRow.id) for job_id in references]
    cut_short = update(JobRow).where(JobRow.status.in_(["failed", "cancelled"]), JobRow.kind == "erase")
    return [
        delete(AnswerRow).where(AnswerRow.created_at < Now() - KEEP_SECONDS),
        delete(OfferRow).where(OfferRow.seen_at < Now() - KEEP_SECONDS),
        delete(JobRow).where(JobRow.finished_at < Now() - KEEP_SECONDS, *(~held for held in holders)),
        cut_short.values(payload={}),
    ]


def _expire() -> None:
    with writing(final=False) as session:
        for statement in _expiries():
            session.connection().execute(statement)
        if given_up := webhooks.expire(session):
            structlog.get_logger().warning("webhooks given up", messages=given_up)


def drop(folder: int) -> None:
    """Delete a folder in short transactions, so that other writers get their turn."""
    with writing(final=False) as session:  # First, so that no chunk is handed over to it any more.
        session.execute(delete(LinkRow).filter_by(folder=folder))
    while _hand_over_a_chunk(folder):
        pass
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


def _hand_over_a_chunk(folder: int) -> bool:
    """Move a chunk that other folders link to into one of them. False if there is none."""
    with writing(final=False) as session:
        # Several processes may be dropping this folder.
        session.execute(select(FolderRow.id).filter_by(id=folder).with_for_update())
        if (
            heir := session.scalar(select(LinkRow).filter_by(source=folder).limit(1).with_for_update())
        ) is None:
            return False
        place, link = {"name": heir.name, "position": heir.position}, session.connection()
        link.execute(update(ChunkRow).filter_by(folder=folder, **place).values(folder=heir.folder))
        link.execute(delete(LinkRow).filter_by(folder=heir.folder, **place))
        link.execute(update(LinkRow).filter_by(source=folder, **place).values(source=heir.folder))
    return True
