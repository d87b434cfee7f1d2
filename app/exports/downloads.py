"""Downloads: Φ, θ and tags as tables, and the data for pyLDAvis."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Literal

import pyarrow as pa
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from app.documents.filters import Selected, Selection
from app.exports import table_files, workbook
from app.exports.naming import download
from app.exports.table_files import MEDIA_TYPES, Format
from app.exports.tables import legend, phi_tables, theta_tables
from app.exports.tags import tag_tables
from app.http.fields import Method
from app.http.responses import JSON, NPZ, download_of, dumps, separated
from app.loaded.served import RequestedModel, ServedModel
from app.loaded.stored import RequestedCorpus
from engine.model.model_file import npz
from engine.tagging.stored_tags import STORED_TOPICS

router = APIRouter(prefix="/v1/models/{model_id}", tags=["exports"])

TableFormat = Annotated[
    Format, Query(description="In CSV, an apostrophe precedes text that starts like a formula.")
]
Names = Annotated[
    bool | None, Query(description="Whether the table carries the topics' labels; by default only in xlsx.")
]


class Visualisation(BaseModel):
    """The arguments of `pyLDAvis.prepare`."""

    topic_term_dists: list[list[float]] = Field(examples=[[[1, 0], [0, 1]]])
    doc_topic_dists: list[list[float]] = Field(
        description="Of documents that fit a topic.", examples=[[[0.5, 0.5]]]
    )
    doc_lengths: list[int] = Field(examples=[[2]])
    vocab: list[str] = Field(examples=[["cat", "loan"]])
    term_frequency: list[float] = Field(examples=[[1, 1]])
    sort_topics: Literal[False]
    start_index: Literal[1]


@router.get("/phi", **download_of(NPZ, *MEDIA_TYPES.values()))
def export_phi(
    model: RequestedModel,
    format: Annotated[Literal["npz", Format], Query(description="npz loads without pickle.")] = "npz",
    names: Names = None,
) -> Response:
    """Download Φ: as npz with `phi` (W × T), `topic_counts`, `words` and `labels`, or a row for each word."""
    em, words = model.warm.model.em, model.warm.vocabulary.words
    if format != "npz":
        return _table(model, None, "phi", phi_tables(model, _named(names, format)), len(words), format)
    arrays = {"phi": em.phi, "topic_counts": em.topic_counts, "words": words, "labels": model.labels}
    return download(npz(arrays), NPZ, model, "-phi.npz")


@router.get("/exports/theta", **download_of(*MEDIA_TYPES.values()))
def export_theta(
    selection: Selected,
    format: TableFormat = "csv",
    method: Annotated[Method, Query()] = "mean",
    names: Names = None,
) -> Response:
    """Download a row for each document: its uploaded columns, its top topic and label, and its θ."""
    tables = theta_tables(selection, method, _named(names, format), typed=format == "xlsx")
    return _table(selection.stored.model, selection, "theta", tables, len(selection.positions), format)


@router.get("/exports/tags", **download_of(*MEDIA_TYPES.values()))
def export_tags(
    selection: Selected,
    format: TableFormat = "csv",
    top: Annotated[int, Query(ge=1, le=STORED_TOPICS, description="How many topics for each token.")] = 3,
    names: Names = None,
) -> Response:
    """Download a row for each known token: its document, offsets, word, and best topics with their p."""
    tables = tag_tables(selection, top, _named(names, format))
    rows = int(selection.stored.lengths[selection.allowed].sum())
    return _table(selection.stored.model, selection, "tags", tables, rows, format)


@router.get("/exports/pyldavis", response_model=Visualisation)
def export_pyldavis(stored: RequestedCorpus) -> Response:
    """Download what `pyLDAvis.prepare(**data)` takes. It can only count from 1: its circle 1 is topic 0."""
    em = stored.model.warm.model.em
    shown = Selection.everything(stored).with_topic.where(stored.lengths > 0)
    fields = {
        "vocab": stored.model.warm.vocabulary.words,
        "doc_lengths": stored.lengths[shown.allowed],
        "term_frequency": em.phi @ em.topic_counts,
        "sort_topics": False,
        "start_index": 1,
    }
    topics = separated([dumps(column)] for column in em.phi.T)
    documents = separated([dumps(theta)[1:-1]] for _, theta in shown.blocks())
    opening = dumps(fields)[:-1] + b',"topic_term_dists":['
    pieces = chain([opening], topics, [b'],"doc_topic_dists":['], documents, [b"]}"])
    return download(pieces, JSON, stored.model, "-pyldavis.json")


def _named(names: bool | None, format: Format) -> bool:
    return format == "xlsx" if names is None else names


def _table(
    model: ServedModel,
    selection: Selection | None,
    name: str,
    tables: Iterator[pa.Table],
    rows: int,
    format: Format,
) -> Response:
    if format == "xlsx":
        pieces = workbook.write(name, map(table_files.decoded, tables), rows, legend(model, selection))
    else:
        pieces = table_files.write(tables, format)
    return download(pieces, MEDIA_TYPES[format], model, f"-{name}.{format}")
