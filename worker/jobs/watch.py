"""The job that looks for alerts after an addition, and tells the operator's receivers of the new ones."""

from datetime import UTC, date, datetime, time, timedelta

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from engine.analysis.alerts import Alert, Observations, PeriodAlerts, find_alerts, period_edges
from engine.model.topic_model import TopicModel
from engine.readers.columns.cell_reader import CellReader
from engine.readers.columns.column_types import column_type, rating_columns
from engine.tagging.document_fit import NO_TOPIC
from engine.tagging.mentions import MentionedTopics
from store import documents, webhooks
from store.database import reading
from store.products import add_job, find, order
from store.settings import settings
from store.tables.base import Json
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.jobs import JobRow
from store.tables.models import AliasRow, DiscoveryRow, ModelRow, TaggingRow
from store.tables.webhooks import AnnouncedAlertRow
from worker.job import Job
from worker.loading import joined_runs, load_model


def order_watch(session: Session, tagging: TaggingRow) -> None:
    """Add this job for a tagging that has just caught up, if its corpus has dates and anybody listens."""
    corpus = find(session, CorpusRow, tagging.corpus_id)
    if webhooks.receivers() and corpus.read_as.get("date_column"):
        needs = [corpus, find(session, ModelRow, tagging.model_id), tagging]
        add_job(session, JobRow(kind="watch", subject_id=tagging.id), needs=needs)


def watch(job: Job) -> None:
    """Judge the latest period, and the one before it, which the same addition may have finished."""
    tagging = job.load(TaggingRow)
    corpus, period = job.load(CorpusRow, tagging.corpus_id), settings().alert_period
    found: list[PeriodAlerts] = []
    # If the tagging is behind, a later addition has come, and its own job of this kind follows.
    if tagging.next_number == corpus.next_number and (latest := _latest_day(corpus)):
        job.report("comparing")
        day_before = period_edges(latest, period)[-2] - 1
        recent = documents.dated(
            corpus, max(period_edges(day_before, period)[0], np.datetime64(date.min)).item()
        )
        seen = _observations(load_model(job.load(ModelRow, tagging.model_id)), recent, tagging)
        found = [find_alerts(seen, period, day) for day in (day_before, latest)]
    with job.succeeding() as session:
        for each in found:
            for alert in each.alerts:
                _announce(session, tagging, each, alert)


def _latest_day(corpus: CorpusRow) -> np.datetime64 | None:
    """Of a document that the corpus still has, and not in the future."""
    tomorrow = datetime.combine(datetime.now(UTC).date() + timedelta(1), time.max)
    query = select(DocumentRow.number, DocumentRow.date).where(DocumentRow.date <= tomorrow)
    latest = []
    with reading() as session:
        for piece in corpus.pieces:
            own = query.filter_by(folder=piece.folder).order_by(DocumentRow.date.desc())
            rows = session.execute(
                own.limit(1 + len(corpus.numbering.removed_between(piece.first, piece.end)))
            )
            latest += [row.date for row in rows if corpus.numbering.holds(row.number)][:1]
    return np.datetime64(max(latest), "D") if latest else None


def _observations(model: TopicModel, corpus: CorpusRow, tagging: TaggingRow) -> Observations:
    readers = {name: CellReader(column_type(corpus.read_as, name)) for name in rating_columns(corpus.read_as)}
    days, ratings = [], []
    for rows in documents.batches(corpus, None, DocumentRow.date, DocumentRow.meta):
        days += [row.date for row in rows]
        ratings += [[reader.number(row.meta.get(name)) for name, reader in readers.items()] for row in rows]
    runs = joined_runs(model, corpus, tagging.pieces)
    return Observations(
        np.array(days, "datetime64[D]"),
        MentionedTopics.of(runs.mentions(model)),
        runs.fits(model)[1] == NO_TOPIC,
        dict(zip(readers, np.array(ratings, float).T, strict=True)),
        len(model.keywords),
    )


def _announce(session: Session, tagging: TaggingRow, found: PeriodAlerts, alert: Alert) -> None:
    """Once for each period. A label is made of the documents' words, so a topic goes by its index alone."""
    period = settings().alert_period
    key = f"{period} {found.start} {alert.kind} {alert.topic} {alert.field} {alert.direction}"
    if session.get(AnnouncedAlertRow, (tagging.id, key)):
        return
    session.add(AnnouncedAlertRow(tagging_id=tagging.id, key=key))
    data: Json = {
        "model_id": tagging.model_id,
        "aliases": session.scalars(select(AliasRow.name).filter_by(model_id=tagging.model_id)).all(),
        "corpus_id": tagging.corpus_id,
        "period": period,
        "start": found.start,
        "end": found.end,
        **alert._asdict(),
    }
    if alert.kind == "no_topic":
        needs = [find(session, ModelRow, tagging.model_id), find(session, CorpusRow, tagging.corpus_id)]
        discovery = DiscoveryRow(model_id=tagging.model_id, corpus_id=tagging.corpus_id)
        data["discovery_id"] = order(
            session, discovery, "discover", {"date_from": str(found.start)}, needs=needs
        ).id
    webhooks.announce(session, "alert.raised", data)
