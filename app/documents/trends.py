"""How large the topics are: in all, by calendar period, and by the values of a metadata field."""

from datetime import date
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Response
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from app.cache.metadata import MetadataColumn, document_dates, find_column
from app.documents.filters import Selected, SelectedDocuments
from app.documents.impact import FieldName
from app.http.responses import json_response
from app.http.schemas import Labels, ModelId, NoTopicReasons, TopicIndex
from engine.analysis.ranges import range_edges
from engine.analysis.trends import (
    GroupSums,
    Period,
    calendar_bins,
    check_group_count,
    finest_period,
    fitting_period,
    group_sums,
    movement,
)
from engine.readers.columns.numerals import shortest
from engine.tagging.document_fit import NO_TOPIC
from engine.tagging.mentions import Sentiment

router = APIRouter(prefix="/v1/models/{model_id}", tags=["search"])

SIDES: tuple[Sentiment, ...] = "positive", "negative"
# The names of some groups, and each document's place among them or -1.
Grouping = tuple[list[str], NDArray[np.integer]]
NoTopic = Annotated[int, Field(description="How many of the documents fit no topic.", examples=[1])]


class Size(BaseModel):
    index: TopicIndex
    documents: int = Field(description="How many mention it.", examples=[7])
    share: float = Field(description="As `shares` in a trend.", examples=[0.55])


class Sizes(BaseModel):
    model_id: ModelId
    labels: Labels
    documents: int = Field(examples=[12])
    no_topic: NoTopic
    no_topic_reasons: NoTopicReasons
    items: list[Size]


class TopicSentiment(BaseModel):
    index: TopicIndex
    documents: int = Field(description="How many mention it.", examples=[7])
    positive: int | None = Field(description="How many of those praise it.", examples=[2])
    negative: int | None = Field(description="How many fault it. A document may do both.", examples=[4])


class Sentiments(BaseModel):
    model_id: ModelId
    labels: Labels
    documents: int = Field(examples=[12])
    no_topic: NoTopic
    no_topic_reasons: NoTopicReasons
    items: list[TopicSentiment] = Field(description="By index. A model that reads no sentiment has nulls.")


class DocumentGroup(BaseModel):
    documents: int = Field(examples=[12])
    no_topic: NoTopic
    mentions: list[int] = Field(
        description="How many of the documents mention each topic.", examples=[[3, 9]]
    )
    shares: list[float] | None = Field(
        description="Of its documents that fit a topic: the share that mention each, if topics are from "
        "clauses, and otherwise the mean θ. Null if none fits.",
        examples=[[0.25, 0.75]],
    )


class Bin(DocumentGroup):
    start: date = Field(description="Its first day.", examples=["2024-01-01"])
    end: date = Field(description="The first day after it.", examples=["2024-02-01"])


class TopicTrend(BaseModel):
    index: TopicIndex
    direction: Literal["rising", "falling"] | None = Field(
        description="Set only for a steady change that is more than chance, with all topics being tested."
    )
    earlier: float = Field(description="Its share before `middle`.", examples=[0.08])
    later: float = Field(description="Its share from `middle` on.", examples=[0.15])


class Trends(BaseModel):
    model_id: ModelId
    labels: Labels
    period: Period
    items: list[Bin] = Field(description="Every period from the first date to the last, empty ones too.")
    undated: int = Field(description="How many documents have no date.", examples=[1])
    middle: date | None = Field(description="The start of a period that best halves the documents.")
    topics: list[TopicTrend] = Field(description="By index; empty unless two periods have documents.")


class Value(DocumentGroup):
    value: str = Field(
        description="As the `meta` filter takes it: a text, a number as JSON writes it, or a range.",
        examples=["email"],
    )


class Shares(BaseModel):
    model_id: ModelId
    labels: Labels
    items: list[Value] = Field(description="Numbers by rising value; other values, the most frequent first.")
    missing: int = Field(description="How many documents have no value.", examples=[0])


@router.get("/sizes", response_model=Sizes)
def get_sizes(selection: Selected) -> Response:
    """Count the documents that mention each topic, and apart from them those that fit no topic."""
    return json_response(selection.stored.model.fields | sizes_of(selection))


@router.get("/sentiment", response_model=Sentiments)
def get_sentiment(selection: Selected) -> Response:
    """Count the documents that mention, praise and fault each topic."""
    return json_response(selection.stored.model.fields | sentiment_of(selection))


@router.get("/trends", response_model=Trends)
def get_trends(
    selection: Selected,
    period: Annotated[
        Period | None,
        Query(description="By default the shortest that suits the dates, in 60 bins. Weeks start on Monday."),
    ] = None,
) -> Response:
    """Get the topics' shares in each calendar period, and which topics really rise or fall."""
    return json_response(selection.stored.model.fields | trends_of(selection, period))


@router.get("/shares", response_model=Shares)
def get_shares(
    selection: Selected,
    field: FieldName,
    ranges: Annotated[
        int | None,
        Query(
            ge=2, le=1000, description="Numbers or dates with more values are put in about so many ranges."
        ),
    ] = None,
) -> Response:
    """Get the topics' shares among the documents with each value of a metadata field."""
    column = find_column(selection.stored.corpus, field)
    values, numbers = _ranges(column, selection.allowed, ranges) or _values(column, selection.allowed)
    groups, _ = _groups(selection, numbers, len(values))
    items = [{"value": value, **group} for value, group in zip(values, groups, strict=True)]
    missing = np.count_nonzero(numbers[selection.allowed] < 0)
    return json_response(selection.stored.model.fields | {"items": items, "missing": missing})


def _values(column: MetadataColumn, chosen: NDArray[np.bool_]) -> Grouping:
    values, places = column.among(chosen)
    return values.to_pylist(), places


def _ranges(column: MetadataColumn, chosen: NDArray[np.bool_], most: int | None) -> Grouping | None:
    """None unless the chosen documents have more different numbers or days than `most`."""
    if most is None or not (column.type.is_numeric or column.type.kind == "date"):
        return None
    values: NDArray = column.numbers if column.type.is_numeric else column.days
    chosen = chosen & np.isfinite(values)
    if len(np.unique(values[chosen])) <= most:
        return None
    if column.type.is_numeric:
        inner = range_edges(values[chosen], most)
        places, edges = np.searchsorted(inner, values, "right"), ["", *map(shortest, inner), ""]
    else:
        days = np.where(chosen, values, np.datetime64("NaT"))
        places, starts = calendar_bins(days, fitting_period(days, finest_period(days), most))
        edges = [*map(str, starts)]
    return [f"{low}..<{high}".removesuffix("<") for low, high in pairwise(edges)], np.where(
        chosen, places, -1
    )


def sizes_of(selection: SelectedDocuments) -> dict[str, Any]:
    """The fields of `Sizes`, but for the model's."""
    [whole], _ = _groups(selection, np.zeros(len(selection.allowed), np.int8), 1)
    items = [
        {
            "index": index,
            "documents": documents,
            "share": 0 if whole["shares"] is None else whole["shares"][index],
        }
        for index, documents in enumerate(whole["mentions"].tolist())
    ]
    return _totals(selection) | {"items": items}


def sentiment_of(selection: SelectedDocuments) -> dict[str, Any]:
    """The fields of `Sentiments`, but for the model's."""
    warm, mentioned = selection.stored.model.warm, selection.mentioned
    positive, negative = (
        mentioned.saying(side).counts(warm.topics).tolist() if warm.model.sentiment else [None] * warm.topics
        for side in SIDES
    )
    items = [
        {"index": index, "documents": documents, "positive": positive[index], "negative": negative[index]}
        for index, documents in enumerate(mentioned.counts(warm.topics).tolist())
    ]
    return _totals(selection) | {"items": items}


def _totals(selection: SelectedDocuments) -> dict[str, Any]:
    reasons = selection.no_topic_reasons.model_dump()
    documents = np.count_nonzero(selection.allowed)
    return {"documents": documents, "no_topic": sum(reasons.values()), "no_topic_reasons": reasons}


def trends_of(selection: SelectedDocuments, period: Period | None = None) -> dict[str, Any]:
    """The fields of `Trends`, but for the model's."""
    all_days = document_dates(selection.stored.corpus)
    days = np.where(selection.allowed, all_days, np.datetime64("NaT"))
    period = period or fitting_period(days, finest_period(all_days))
    bins, edges = calendar_bins(days, period)
    groups, sums = _groups(selection, bins, max(len(edges) - 1, 0))
    ends = edges.clip(np.datetime64(date.min), np.datetime64(date.max)).tolist()
    items = [{"start": ends[n], "end": ends[n + 1], **group} for n, group in enumerate(groups)]
    answer = {"period": period, "items": items, "undated": np.count_nonzero(bins[selection.allowed] < 0)}
    if (moved := movement(sums)) is None:
        return answer | {"middle": None, "topics": []}
    changes = zip(moved.directions.tolist(), moved.earlier.tolist(), moved.later.tolist(), strict=True)
    topics = [
        {"index": index, "direction": {1: "rising", -1: "falling"}.get(sign), "earlier": old, "later": new}
        for index, (sign, old, new) in enumerate(changes)
    ]
    return answer | {"middle": ends[moved.middle], "topics": topics}


def _groups(
    selection: SelectedDocuments, numbers: NDArray[np.integer], count: int
) -> tuple[list[dict[str, Any]], GroupSums]:
    """A `DocumentGroup` for each number up to `count`, and the sums behind them. -1 is in no group."""
    grouped, stored = selection.where(numbers >= 0), selection.stored
    topics, mentioned = stored.model.warm.topics, grouped.mentioned
    check_group_count(count)
    cells = numbers[mentioned.documents].astype(np.int64) * topics + mentioned.topics
    mentions = np.bincount(cells, minlength=count * topics).reshape(count, topics)
    if stored.model.warm.model.unit == "clause":
        sums = GroupSums.of_counts(
            mentions, np.bincount(numbers[grouped.with_topic.allowed], minlength=count)
        )
        totals = sums.sizes
    else:
        blocks = ((numbers[positions], theta) for positions, theta in grouped.with_topic.blocks())
        sums = group_sums(blocks, count, topics)
        totals = sums.sums.sum(1)
    apart = np.bincount(numbers[grouped.where(stored.topics == NO_TOPIC).allowed], minlength=count).tolist()
    groups = [
        {"documents": fitting + apart[group], "no_topic": apart[group], "mentions": mentions[group]}
        | {"shares": (sums.sums[group] / totals[group]).astype(np.float32) if fitting else None}
        for group, fitting in enumerate(sums.sizes.tolist())
    ]
    return groups, sums
