"""The life of corpora, models and other products: ordered, looked up and deleted."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from sqlalchemy import ColumnElement, and_, delete, event, exists, func, select, update
from sqlalchemy.orm import Session

from store import wakeups
from store.folders import FORMAT, Folder
from store.garbage import log_holds_deleted
from store.problems import Problem
from store.settings import Queue, settings
from store.tables.base import Json, Now, new_id
from store.tables.corpora import CorpusRow
from store.tables.folders import FolderRow, Product, product_tables
from store.tables.jobs import ACTIVE, DOCUMENT_KINDS, JobRow, NeedRow

P = TypeVar("P", bound=Product)


def find(session: Session, table: type[P], id: str) -> P:
    """The product with this id, in any status."""
    product = session.get(table, id) if id.isprintable() else None
    if product is None:
        raise Problem(404, f"There is no {table.noun} {id[:100]!r}. Check the id: it may have been deleted.")
    if (session.scalar(select(FolderRow.format).filter_by(id=product.folder)) or FORMAT) > FORMAT:
        raise Problem(422, f"The {table.noun} {id} was stored by a newer contopic. Upgrade this one.")
    return product


def ready(product: P) -> P:
    """The product, if its job has published it."""
    if product.status in ACTIVE:
        raise Problem(
            409, f"The {product.noun} {product.id} is not ready. Wait for {product.job_id} to succeed."
        )
    return _sound(product)


def unusable(job: JobRow) -> Problem:
    """Why the product of a failed or cancelled job cannot be used."""
    ending = f"failed: {job.error['detail']}" if job.error else "was cancelled. Ask for it again."
    return Problem(409, f"{job.subject_id} cannot be used, because its job {ending}")


def order(
    session: Session,
    product: P,
    kind: str,
    payload: Json | None = None,
    *,
    needs: Iterable[Product] = (),
    parts: Iterable[Product] = (),
    upload: Folder | None = None,
    queue: Queue = "cpu",
    workers: int = 1,
) -> P:
    """Add a product with the job that will make it, once everything that it `needs` is ready.

    It waits for its `parts` however they end, and they are cancelled with it. `upload` is kept until it ends.
    """
    check_queue_depth(session)
    product.id = product.id or new_id(product.noun)
    job = JobRow(kind=kind, subject_id=product.id, payload=payload or {}, queue=queue, workers=workers)
    product.job = add_job(session, job, needs=needs, parts=parts, upload=upload)
    session.add(product)
    session.flush()
    return product


def add_job(
    session: Session,
    job: JobRow,
    *,
    needs: Iterable[Product] = (),
    parts: Iterable[Product] = (),
    after: Iterable[str] = (),
    upload: Folder | None = None,
) -> JobRow:
    """Add a job, as `order` describes. It also waits for the jobs that it comes `after`, however they end.

    It always comes after the additions and erasures of the corpora that those products draw on.
    """
    needs = list(needs)
    part_ids = {_hold(session, part) for part in parts}
    needed_ids = {_hold(session, _sound(need)) for need in needs}
    corpus_ids = [id for need in needs for id in need.corpus_ids]
    earlier_ids = {*after, *changes_under_way(session, corpus_ids, DOCUMENT_KINDS)}
    _add(session, job, upload)
    session.add_all(
        NeedRow(
            job_id=job.id, needed_id=id, must_succeed=id in needed_ids, is_part=id in part_ids - needed_ids
        )
        for id in part_ids | needed_ids | earlier_ids
    )
    queue = job.queue
    event.listen(session, "after_commit", lambda _: wakeups.wake(queue), once=True)
    return job


def changes_under_way(session: Session, corpus_ids: Sequence[str], kinds: Sequence[str]) -> list[str]:
    """The jobs of these kinds that need one of these corpora, and have not ended."""
    reading_jobs = select(CorpusRow.job_id).where(CorpusRow.id.in_(corpus_ids))
    needs_one = exists().where(NeedRow.job_id == JobRow.id, NeedRow.needed_id.in_(reading_jobs))
    return list(
        session.scalars(select(JobRow.id).where(JobRow.status.in_(ACTIVE), JobRow.kind.in_(kinds), needs_one))
    )


def adopt(session: Session, product: P, kind: str, folder: Folder) -> P:
    """Add a product whose folder is already written, with a job that has already succeeded."""
    product.id, product.folder = product.id or new_id(product.noun), folder.id
    job = JobRow(kind=kind, subject_id=product.id, status="succeeded", started_at=Now(), finished_at=Now())
    product.job = _add(session, job, folder)
    session.add(product)
    session.flush()
    return product


def remove(session: Session, product: Product) -> None:
    """Delete a product that no job makes or needs. `garbage.collect` then frees its storage."""
    table = type(product)
    session.execute(select(table.id).filter_by(id=product.id).with_for_update())
    if busy := jobs_using(session, product):
        remedy = "Wait for it or cancel it" if len(busy) == 1 else "Wait for them or cancel them"
        raise Problem(409, f"The {product.noun} {product.id} is in use by {', '.join(busy)}. {remedy}.")
    session.execute(delete(table).filter_by(id=product.id))
    _erase_from_jobs(session, product, _related(product))
    event.listen(session, "after_commit", lambda _: log_holds_deleted.set(), once=True)


def jobs_using(session: Session, product: Product) -> list[str]:
    """The jobs that make or need a product, and have not ended."""
    busy = select(JobRow.id).where(JobRow.status.in_(ACTIVE), _related(product))
    return list(session.scalars(busy.order_by(JobRow.id)))


def _related(product: Product) -> ColumnElement[bool]:
    users = select(NeedRow.job_id).filter_by(needed_id=product.job_id)
    return JobRow.id.in_(users) | (JobRow.id == product.job_id)


def _erase_from_jobs(session: Session, deleted: Product, related: ColumnElement[bool]) -> None:
    """A job outlives its product, but its payload names the files, and its error may quote the documents.

    The error of a job that needed a failed one quotes that one's.
    """
    orphaned = and_(*(~exists().where(table.job_id == JobRow.id) for table in product_tables()))
    quoting = related if deleted.error else related & orphaned
    erased = Problem(410, f"The cause of the failure was deleted with the {deleted.noun} {deleted.id}.")
    link = session.connection()
    link.execute(update(JobRow).where(related, orphaned).values(payload={}, result=None))
    link.execute(update(JobRow).where(quoting, JobRow.error.is_not(None)).values(error=erased.body()))


def _add(session: Session, job: JobRow, folder: Folder | None) -> JobRow:
    session.add(job)
    session.flush()
    if folder:
        session.execute(update(FolderRow).filter_by(id=folder.id).values(job_id=job.id))
    return job


def _hold(session: Session, need: Product) -> str:
    """The job of a product, which cannot be deleted until this transaction ends."""
    table = type(need)
    lock = select(table.id).filter_by(id=need.id).with_for_update(read=True, key_share=True)
    if session.scalar(lock) is None:
        raise Problem(404, f"The {need.noun} {need.id} has just been deleted. Use another.")
    return need.job_id


def _sound(product: P) -> P:
    if product.status in ("failed", "cancelled"):
        raise unusable(product.job)
    return product


def check_queue_depth(session: Session) -> None:
    """Refuse a request for a further job while too many wait."""
    limit = settings().max_queued_jobs
    if session.execute(select(func.count()).where(JobRow.status == "queued")).scalar_one() >= limit:
        detail = (
            f"{limit} jobs are waiting, the limit (CONTOPIC_MAX_QUEUED_JOBS). Try again when some have ended."
        )
        raise Problem(429, detail, {"Retry-After": "10"})
