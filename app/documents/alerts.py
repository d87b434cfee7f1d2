"""What has changed in the latest period."""

from datetime import UTC, date, datetime
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app.cache.metadata import MetadataColumn, document_dates
from app.documents.filters import Selected, SelectedDocuments
from app.http.schemas import Labels, ModelId
from engine.analysis import alerts
from engine.analysis.alerts import AlertKind, AlertPeriod, Direction, Observations, PeriodAlerts
from engine.readers.columns.column_types import rating_columns
from engine.tagging.document_fit import NO_TOPIC
from store.problems import Problem

router = APIRouter(prefix="/v1/models/{model_id}", tags=["search"])


class AlertView(BaseModel):
    kind: AlertKind
    topic: int | None = Field(description="Of mentions or complaints.", examples=[7])
    field: str | None = Field(description="Of a rating.", examples=[None])
    direction: Direction
    documents: int = Field(description="Those of the period that are counted, or rated.", examples=[41])
    value: float = Field(description="The same number, or a rating's mean.", examples=[41])
    expected: float = Field(description="The value that the earlier periods would give.", examples=[19.6])
    p: float = Field(description="How often chance would go so far in this direction.", examples=[0.00002])
    message: str = Field(
        examples=["Mentions of “wifi” are rising: 41 of 412 documents, against 19.6 expected."]
    )
    discovery: dict[str, Any] | None = Field(
        description="Where more fits no topic: the body for `POST discoveries` that finds what it is about.",
        examples=[None],
    )


class Alerts(BaseModel):
    model_id: ModelId
    labels: Labels
    period: AlertPeriod
    start: date | None = Field(description="The first day of the latest period with documents.")
    end: date | None = Field(description="The first day after it.")
    documents: int = Field(description="Those of the period so far.", examples=[412])
    earlier_periods: int = Field(
        description="Those with documents that it was compared with.",
        examples=[12],
    )
    items: list[AlertView] = Field(description="The least likely by chance first.")


@router.get("/alerts")
def get_alerts(
    selection: Selected,
    period: Annotated[AlertPeriod, Query(description="Weeks start on Monday.")] = "week",
) -> Alerts:
    """Compare the latest period with those before: mentions, complaints, ratings, and what fits no topic.

    With `date_to`, the answer is that of an earlier day.
    """
    stored = selection.stored
    if not stored.corpus.read_as.get("date_column"):
        raise Problem(
            422, f"The documents of {stored.corpus.id} have no dates. Upload them with a date_column."
        )
    seen = _observations(selection)
    head: dict[str, Any] = stored.model.fields | {"period": period}
    if (day := alerts.latest_day(seen.days, datetime.now(UTC).date())) is None:
        return Alerts(**head, start=None, end=None, documents=0, earlier_periods=0, items=[])
    found = alerts.find_alerts(seen, period, day)
    items = [_view(alert, found, selection) for alert in found.alerts]
    return Alerts(**head, **found._asdict(), items=items)


def _observations(selection: SelectedDocuments) -> Observations:
    stored = selection.stored
    return Observations(
        np.where(selection.allowed, document_dates(stored.corpus), np.datetime64("NaT")),
        selection.mentioned,
        stored.topics == NO_TOPIC,
        {name: MetadataColumn(stored.corpus, name).numbers for name in rating_columns(stored.corpus.read_as)},
        stored.model.warm.topics,
    )


def _view(alert: alerts.Alert, found: PeriodAlerts, selection: SelectedDocuments) -> AlertView:
    stored = selection.stored
    label = "" if alert.topic is None else stored.model.labels[alert.topic]
    counts = f"{alert.direction}: {alert.documents:,} of {found.documents:,} documents, "
    counts += f"against {alert.expected:,.1f} expected."
    message = {
        "mentions": f"Mentions of “{label}” are {counts}",
        "complaints": f"Complaints about “{label}” are {counts}",
        "no_topic": f"Documents that fit no topic are {counts}",
        "rating": f"The mean of “{alert.field}” is {alert.direction}: {alert.value:.2f} "
        f"in {alert.documents:,} documents, against {alert.expected:.2f} expected.",
    }[alert.kind]
    discovery = (
        {"corpus_id": stored.corpus.id, "date_from": found.start} if alert.kind == "no_topic" else None
    )
    return AlertView(**alert._asdict(), message=message, discovery=discovery)
