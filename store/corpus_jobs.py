"""Ordering the jobs that change a corpus or its taggings.

They run one at a time for each corpus, in the order in which they were asked for. So each may read the
corpus and its taggings, and later write them, with no lock in between.
"""

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from store.folders import Folder
from store.models import models_with_examples
from store.products import add_job, changes_under_way, check_queue_depth, find, jobs_using
from store.tables.base import Json
from store.tables.corpora import CorpusRow
from store.tables.jobs import ACTIVE, CHANGING_KINDS, JobRow
from store.tables.models import ModelRow, TaggingRow


def order_addition(session: Session, corpus_id: str, payload: Json, upload: Folder) -> JobRow:
    """Add the job that reads an upload into a corpus."""
    job = JobRow(kind="add", subject_id=corpus_id, payload=payload)
    corpus = _locked(session, corpus_id)
    return add_job(session, job, needs=[corpus], after=_earlier(session, corpus), upload=upload)


def order_erasure(session: Session, corpus_id: str, payload: Json) -> JobRow:
    """Add the job that erases documents.

    Its `readers` are the jobs that may hold copies of them. Jobs that are ordered later wait for it.
    """
    corpus = _locked(session, corpus_id)
    taggers = select(TaggingRow.model_id).filter_by(corpus_id=corpus.id)
    models = select(ModelRow).where(or_(ModelRow.corpus_id == corpus.id, ModelRow.id.in_(taggers)))
    holders = corpus, *session.scalars(models), *models_with_examples(session, corpus.id)
    readers = {job for each in holders for job in jobs_using(session, each)}
    job = JobRow(kind="erase", subject_id=corpus.id, payload=payload | {"readers": sorted(readers)})
    return add_job(session, job, needs=[corpus], after=_earlier(session, corpus))


def order_catching_up(session: Session, tagging: TaggingRow) -> str:
    """The id of a job that tags what a tagging lacks: one that has not ended, or else a new one."""
    corpus = _locked(session, tagging.corpus_id)
    ordered = select(JobRow.id).filter_by(kind="catch_up", subject_id=tagging.id)
    if job_id := session.scalar(ordered.where(JobRow.status.in_(ACTIVE)).limit(1)):
        return job_id
    needs = [corpus, find(session, ModelRow, tagging.model_id), tagging]
    job = JobRow(kind="catch_up", subject_id=tagging.id)
    return add_job(session, job, needs=needs, after=_earlier(session, corpus)).id


def _locked(session: Session, corpus_id: str) -> CorpusRow:
    """The corpus. Nobody else can order a job for it until this transaction ends."""
    check_queue_depth(session)
    if corpus_id.isprintable():
        session.execute(select(CorpusRow.id).filter_by(id=corpus_id).with_for_update())
    return find(session, CorpusRow, corpus_id)


def _earlier(session: Session, corpus: CorpusRow) -> list[str]:
    return changes_under_way(session, [corpus.id], CHANGING_KINDS)
