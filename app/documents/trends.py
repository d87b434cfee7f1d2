"""Topic shares by calendar period and by a metadata field."""

from datetime import date
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Response
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from app.documents.filters import Selected, Selection
from app.http.fields import Labels, ModelId
from app.http.responses import json_response
from app.loaded import columns
from engine.tagging.trends import Period, calendar_bins, fitting_period, group_sums

router = APIRouter(prefix="/v1/models/{model_id}", tags=["search"])


class Group(BaseModel):
    documents: int = Field(examples=[12])
    shares: list[float] | None = Field(
        description="The mean θ of its documents; null if none has one.", examples=[[0.25, 0.75]]
    )


class Bin(Group):
    start: date = Field(description="Its first day.", examples=["2024-01-01"])
    end: date = Field(description="The first day after it.", examples=["2024-02-01"])


class Trends(BaseModel):
    model_id: ModelId
    labels: Labels
    period: Period
    items: list[Bin] = Field(description="Every period from the first date to the last, empty ones too.")
    undated: int = Field(description="How many documents have no date.", examples=[1])


class Value(Group):
    value: str = Field(description="As text; numbers and the like as JSON writes them.", examples=["email"])


class Shares(BaseModel):
    model_id: ModelId
    labels: Labels
    items: list[Value] = Field(description="The most frequent value first.")
    missing: int = Field(description="How many documents have no value.", examples=[0])


@router.get("/trends", response_model=Trends)
def get_trends(
    selection: Selected,
    period: Annotated[
        Period | None,
        Query(description="By default, the shortest that makes at most 60 bins. Weeks start on Monday."),
    ] = None,
) -> Response:
    """Get the topics' shares in each calendar period, by the documents' dates."""
    days = np.where(selection.allowed, columns.dates(selection.stored.corpus), np.datetime64("NaT"))
    period = period or fitting_period(days)
    bins, edges = calendar_bins(days, period)
    *groups, undated = _groups(selection, bins, max(len(edges) - 1, 0))
    ends = edges.clip(max=np.datetime64(date.max)).tolist()
    items = [{"start": ends[n], "end": ends[n + 1], **group} for n, group in enumerate(groups)]
    answer = {"period": period, "items": items, "undated": undated["documents"]}
    return json_response(selection.stored.model.fields | answer)


@router.get("/shares", response_model=Shares)
def get_shares(
    selection: Selected, field: Annotated[str, Query(description="A metadata field.", examples=["channel"])]
) -> Response:
    """Get the topics' shares among the documents with each value of a metadata field."""
    codes, values = columns.field(selection.stored.corpus, field)
    *groups, missing = _groups(selection, codes, len(values))
    items = [
        {"value": value, **group} for value, group in zip(values, groups, strict=True) if group["documents"]
    ]
    items.sort(key=lambda item: -item["documents"])
    return json_response(selection.stored.model.fields | {"items": items, "missing": missing["documents"]})


def _groups(selection: Selection, numbers: NDArray[np.integer], count: int) -> list[dict[str, Any]]:
    """The fields of `Group` for each number up to `count`, and last for -1."""
    blocks = ((numbers[positions], theta) for positions, theta in selection.blocks())
    sums, sizes = group_sums(blocks, count + 1, selection.stored.model.warm.topics)
    return [
        {"documents": size, "shares": (row / row.sum()).astype(np.float32) if row.any() else None}
        for row, size in zip(sums, sizes.tolist(), strict=True)
    ]
