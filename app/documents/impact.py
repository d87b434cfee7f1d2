"""A corpus's metadata fields, and how each topic's documents differ in one of them."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from app.cache.metadata import MetadataColumn, find_column, items_of, profile
from app.cache.tagged_corpus import RequestedCorpus
from app.documents.filters import Selected, SelectedDocuments
from app.http.responses import json_response
from app.http.schemas import Labels, ModelId, TopicIndex
from engine.analysis.impact import Membership, compare_means, compare_shares
from engine.analysis.opinion_effects import Effects, opinion_effects
from engine.readers.columns.column_types import ColumnType, column_type
from engine.tagging.mentions import MentionedTopics
from store.problems import Problem

router = APIRouter(prefix="/v1/models/{model_id}", tags=["search"])

Kind = Literal["numeric", "categorical"]
FieldName = Annotated[str, Query(description="A metadata field.", examples=["channel"])]
Direction = Annotated[
    Literal["above", "below"] | None,
    Field(description="Set only where it differs by more than chance, with all topics being tested."),
]
DIRECTIONS = {1: "above", -1: "below", 0: None}


class MetadataField(BaseModel):
    name: str = Field(examples=["rating"])
    kind: Kind = Field(description="Numeric for a rating or another number.")
    type: ColumnType = Field(examples=[{"kind": "rating", "scale": [1, 5]}])
    documents: int = Field(description="How many have a value.", examples=[3150])
    values: list[str] | None = Field(
        description="In order; null if there are over 100, or long ones.", examples=[["1", "2", "3"]]
    )


class MetadataFields(BaseModel):
    items: list[MetadataField] = Field(description="In order of first use.")


class FieldValues(BaseModel):
    items: list[str] = Field(description="In the order of `shares`.", examples=[["email", "mail"]])


class Mean(BaseModel):
    documents: int = Field(description="Those of them that have a number.", examples=[212])
    mean: float | None = Field(examples=[3.1])
    low: float | None = Field(description="Of the 95% interval, which takes two documents.", examples=[2.9])
    high: float | None = Field(examples=[3.3])
    effect: float | None = Field(description="`overall`, less the mean without them.", examples=[-0.1])
    direction: Direction


class OpinionEffect(BaseModel):
    """What one opinion of a topic does to a document's value, with its other opinions held fixed."""

    documents: int = Field(description="Those that have the opinion and a number.", examples=[96])
    effect: float | None = Field(description="Null for fewer than two documents.", examples=[-1.2])
    low: float | None = Field(description="Of its 95% interval.", examples=[-1.45])
    high: float | None = Field(examples=[-0.95])
    total: float | None = Field(description="How far all these documents move `overall`.", examples=[-0.037])


class TopicMean(Mean):
    index: TopicIndex
    complaint: OpinionEffect | None = Field(description="Null if the model reads no sentiment.")
    praise: OpinionEffect | None


class Category(BaseModel):
    value: str = Field(examples=["email"])
    documents: int = Field(examples=[40])
    share: float = Field(examples=[0.4])


class ComparedCategory(Category):
    low: float = Field(description="Of the share's 95% interval.", examples=[0.31])
    high: float = Field(examples=[0.5])
    lift: float = Field(description="The share, divided by the overall one.", examples=[1.6])
    direction: Direction


class Categories(BaseModel):
    documents: int = Field(description="Those of them that have a value.", examples=[100])
    values: list[ComparedCategory] = Field(description="Those that occur, or whose absence is marked.")


class TopicCategories(Categories):
    index: TopicIndex


class Impact(BaseModel):
    model_id: ModelId
    labels: Labels
    field: str = Field(examples=["rating"])
    type: ColumnType = Field(examples=[{"kind": "rating", "scale": [1, 5]}])
    documents: int = Field(description="How many have a value.", examples=[3150])
    missing: int = Field(description="How many have none.", examples=[0])


class NumericImpact(Impact):
    kind: Literal["numeric"]
    overall: float | None = Field(description="The mean of all the documents.", examples=[4.46])
    items: list[TopicMean] = Field(description="By index, for the documents that mention it.")
    no_topic: Mean


class CategoricalImpact(Impact):
    kind: Literal["categorical"]
    overall: list[Category] = Field(description="Numbers by rising value; others, the most frequent first.")
    items: list[TopicCategories] = Field(description="By index, for the documents that mention it.")
    no_topic: Categories


class Compared(NamedTuple):
    """The documents that have a value, the figure for them all, and those for each topic and for none."""

    counted: np.ndarray
    overall: Any
    groups: list[dict[str, Any]]


@router.get("/fields")
def list_fields(stored: RequestedCorpus) -> MetadataFields:
    """List the documents' metadata fields, for `impact`, `shares` and the `meta` filter."""
    items = []
    for name, field in profile(stored.corpus).fields.items():
        type = column_type(stored.corpus.read_as, name)
        described = {"kind": _kind(type), "type": type, "values": field.values(type)}
        items.append(MetadataField.model_validate({"name": name, "documents": field.documents} | described))
    return MetadataFields(items=items)


@router.get("/values")
def list_values(
    stored: RequestedCorpus,
    field: FieldName,
    search: Annotated[
        str, Query(max_length=200, description="Only values that hold this, in any case.")
    ] = "",
    limit: Annotated[int, Query(ge=1, le=1000, description="How many at most.")] = 20,
) -> FieldValues:
    """Find values of a metadata field, also of one that has too many for `fields` to list."""
    values, _ = find_column(stored.corpus, field).among(np.ones(len(stored.lengths), bool))
    items = dict.fromkeys(item for value in values.to_pylist() for item in items_of(value))
    return FieldValues(items=[item for item in items if search.casefold() in item.casefold()][:limit])


@router.get("/impact", response_model=NumericImpact | CategoricalImpact)
def get_impact(
    selection: Selected,
    field: FieldName,
    kind: Annotated[Kind | None, Query(description="By default, the kind that `fields` lists.")] = None,
) -> Response:
    """Compare each topic with all documents, in a number or in categories; weigh complaints and praise."""
    return json_response(selection.stored.model.fields | impact_of(selection, field, kind))


def impact_of(selection: SelectedDocuments, field: str, kind: Kind | None = None) -> dict[str, Any]:
    """The fields of `NumericImpact` or `CategoricalImpact`, but for the model's."""
    column = find_column(selection.stored.corpus, field)
    kind = kind or _kind(column.type)
    if kind == "numeric" and np.isnan(column.numbers).all():
        raise Problem(422, f"The field {field[:100]!r} holds no numbers. Leave out `kind`.")
    counted, overall, (*topics, no_topic) = (_means if kind == "numeric" else _categories)(selection, column)
    documents = np.count_nonzero(counted)
    return {
        "field": field,
        "type": column.type.model_dump(),
        "kind": kind,
        "documents": documents,
        "missing": np.count_nonzero(selection.allowed) - documents,
        "overall": overall,
        "items": [{"index": index, **group} for index, group in enumerate(topics)],
        "no_topic": no_topic,
    }


def _means(selection: SelectedDocuments, column: MetadataColumn) -> Compared:
    chosen, warm = selection.allowed & np.isfinite(column.numbers), selection.stored.model.warm
    values, (mentioned, members) = column.numbers[chosen], _mentioned_among(selection, chosen)
    found = compare_means(members, values)
    figures = {"mean": found.means, "low": found.lows, "high": found.highs, "effect": found.effects}
    groups = _records(direction=_in_words(found.directions), documents=found.documents, **figures)
    complaints = praise = [None] * warm.topics
    if warm.model.sentiment:
        sides = opinion_effects(mentioned, values, warm.topics)
        complaints, praise = (_effect_records(side, len(values)) for side in sides)
    for topic in range(warm.topics):
        groups[topic] |= {"complaint": complaints[topic], "praise": praise[topic]}
    return Compared(chosen, values.mean() if len(values) else None, groups)


def _effect_records(side: Effects, documents: int) -> list[Any]:
    total = side.effects * side.documents / max(documents, 1)
    return _records(
        documents=side.documents, effect=side.effects, low=side.lows, high=side.highs, total=total
    )


def _mentioned_among(selection: SelectedDocuments, chosen: np.ndarray) -> tuple[MentionedTopics, Membership]:
    """What the chosen documents mention, with those documents numbered from 0."""
    mentioned = selection.where(chosen).mentioned
    mentioned = mentioned._replace(documents=(np.cumsum(chosen, dtype=np.int32) - 1)[mentioned.documents])
    total, topics = int(chosen.sum()), selection.stored.model.warm.topics
    return mentioned, Membership.of(mentioned.documents, mentioned.topics, total, topics)


def _categories(selection: SelectedDocuments, column: MetadataColumn) -> Compared:
    values, places = column.among(selection.allowed)
    chosen = selection.allowed & (places >= 0)
    _, members = _mentioned_among(selection, chosen)
    found = compare_shares(members, places[chosen], len(values))
    totals = np.bincount(places[chosen], minlength=len(values))
    overall = totals / max(totals.sum(), 1)
    figures = {"documents": found.documents, "share": found.shares, "low": found.lows, "high": found.highs}
    figures |= {"lift": found.shares / overall}
    groups = []
    for group, (counts, directions) in enumerate(zip(found.documents, found.directions, strict=True)):
        shown = np.flatnonzero((counts > 0) | (directions != 0))
        own = {name: figure[group, shown] for name, figure in figures.items()}
        listed = _records(direction=_in_words(directions[shown]), value=values.take(shown), **own)
        groups.append({"documents": int(counts.sum()), "values": listed})
    return Compared(chosen, _records(value=values, documents=totals, share=overall), groups)


def _in_words(directions: np.ndarray) -> list[str | None]:
    return [DIRECTIONS[sign] for sign in directions.tolist()]


def _records(**figures: Any) -> list[dict[str, Any]]:
    """A dict for each entry of these arrays, with None for NaN."""
    return pa.table(
        {name: pa.array(figure, from_pandas=True) for name, figure in figures.items()}
    ).to_pylist()


def _kind(type: ColumnType) -> Kind:
    return "numeric" if type.is_numeric else "categorical"
