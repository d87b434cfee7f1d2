"""The mean of a rating or another number, by calendar period."""

from datetime import date
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app.cache.metadata import document_dates, find_column
from app.documents.filters import Selected
from app.documents.impact import FieldName
from engine.analysis.impact import Membership, compare_means
from engine.analysis.trends import Period, calendar_bins, check_group_count, finest_period, fitting_period
from store.problems import Problem

router = APIRouter(prefix="/v1/models/{model_id}", tags=["search"])


class PeriodMean(BaseModel):
    start: date = Field(description="Its first day.", examples=["2024-01-01"])
    end: date = Field(description="The first day after it.", examples=["2024-02-01"])
    documents: int = Field(description="Those that have a number.", examples=[212])
    mean: float | None = Field(examples=[3.1])
    low: float | None = Field(description="Of the 95% interval, which takes two documents.", examples=[2.9])
    high: float | None = Field(examples=[3.3])


class PeriodMeans(BaseModel):
    field: str = Field(examples=["rating"])
    period: Period
    items: list[PeriodMean] = Field(description="Every period from the first date to the last.")


@router.get("/means")
def get_means(
    selection: Selected,
    field: FieldName,
    period: Annotated[Period | None, Query(description="By default as for `trends`.")] = None,
) -> PeriodMeans:
    """Get the mean of a rating or another number in each calendar period."""
    column = find_column(selection.stored.corpus, field)
    if not column.type.is_numeric:
        raise Problem(422, f"The field {field[:100]!r} is no rating or number. Correct its type, if it is.")
    all_days = document_dates(selection.stored.corpus)
    chosen = selection.allowed & np.isfinite(column.numbers) & ~np.isnat(all_days)
    period = period or fitting_period(all_days[chosen], finest_period(all_days))
    bins, edges = calendar_bins(all_days[chosen], period)
    check_group_count(count := max(len(edges) - 1, 0))
    found = compare_means(Membership(np.arange(len(bins)), bins, count), column.numbers[chosen])
    ends = edges.clip(np.datetime64(date.min), np.datetime64(date.max)).tolist()
    items = []
    for n, figures in enumerate(np.array([found.means, found.lows, found.highs]).T):
        mean, low, high = (None if np.isnan(figure) else figure for figure in figures)
        days = {"start": ends[n], "end": ends[n + 1]}
        items.append(PeriodMean(**days, documents=found.documents[n], mean=mean, low=low, high=high))
    return PeriodMeans(field=field, period=period, items=items)
