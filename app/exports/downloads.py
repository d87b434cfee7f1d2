"""Downloads: Φ, θ, tags, and the data for pyLDAvis."""

from collections.abc import Iterable
from itertools import chain
from typing import Annotated, Literal

import pyarrow as pa
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from app.exports import table_files
from app.exports.table_files import MEDIA_TYPES, Format
from app.exports.tables import phi_tables, tag_tables, theta_tables
from app.http.fields import Method
from app.http.responses import NPZ, download_of, dumps, separated, streamed
from app.loaded.served import RequestedModel, ServedModel
from app.loaded.stored import RequestedCorpus
from engine.model.model_file import npz
from engine.tagging.chunks import STORED_TOPICS

router = APIRouter(prefix="/v1/models/{model_id}", tags=["exports"])

TableFormat = Annotated[
    Format, Query(description="In CSV, an apostrophe precedes text that starts like a formula.")
]


class Visualisation(BaseModel):
    """The arguments of `pyLDAvis.prepare`."""

    topic_term_dists: list[list[float]] = Field(examples=[[[1, 0], [0, 1]]])
    doc_topic_dists: list[list[float]] = Field(
        description="Of documents with known words.", examples=[[[0.5, 0.5]]]
    )
    doc_lengths: list[int] = Field(examples=[[2]])
    vocab: list[str] = Field(examples=[["cat", "loan"]])
    term_frequency: list[float] = Field(examples=[[1, 1]])
    sort_topics: Literal[False]
    start_index: Literal[0]


@router.get("/phi", **download_of(NPZ, *MEDIA_TYPES.values()))
def export_phi(
    model: RequestedModel,
    format: Annotated[Literal["npz", Format], Query(description="npz loads without pickle.")] = "npz",
) -> Response:
    """Download Φ: as npz with `phi` (W × T), `topic_counts`, `words` and `labels`, or a row for each word."""
    if format != "npz":
        return _table(model, "phi", phi_tables(model.warm), format)
    em, words = model.warm.model.em, model.warm.vocabulary.words
    arrays = {"phi": em.phi, "topic_counts": em.topic_counts, "words": words, "labels": model.labels}
    return streamed(npz(arrays), NPZ, f"{model.row.id}-phi.npz")


@router.get("/exports/theta", **download_of(*MEDIA_TYPES.values()))
def export_theta(
    stored: RequestedCorpus, format: TableFormat = "csv", method: Annotated[Method, Query()] = "mean"
) -> Response:
    """Download a row for each document: its uploaded columns, its top topic and label, and its θ."""
    return _table(stored.model, "theta", theta_tables(stored, method), format)


@router.get("/exports/tags", **download_of(*MEDIA_TYPES.values()))
def export_tags(
    stored: RequestedCorpus,
    format: TableFormat = "csv",
    top: Annotated[int, Query(ge=1, le=STORED_TOPICS, description="How many topics for each token.")] = 3,
) -> Response:
    """Download a row for each known token: its document, offsets, word, and best topics with their p."""
    return _table(stored.model, "tags", tag_tables(stored, top), format)


@router.get("/exports/pyldavis", response_model=Visualisation)
def export_pyldavis(stored: RequestedCorpus) -> Response:
    """Download what `pyLDAvis.prepare(**data)` takes. The topics keep their indexes there."""
    warm = stored.model.warm
    fields = {"vocab": warm.vocabulary.words, "doc_lengths": stored.lengths[stored.lengths > 0]}
    fields |= {
        "term_frequency": warm.model.em.phi @ warm.model.em.topic_counts,
        "sort_topics": False,
        "start_index": 0,
    }
    topics = separated([dumps(column)] for column in warm.model.em.phi.T)
    documents = separated([dumps(theta[theta.any(1)])[1:-1]] for _, theta in stored.thetas() if theta.any())
    opening = dumps(fields)[:-1] + b',"topic_term_dists":['
    pieces = chain([opening], topics, [b'],"doc_topic_dists":['], documents, [b"]}"])
    return streamed(pieces, filename=f"{stored.model.row.id}-pyldavis.json")


def _table(model: ServedModel, name: str, tables: Iterable[pa.Table], format: Format) -> Response:
    return streamed(table_files.write(tables, format), MEDIA_TYPES[format], f"{model.row.id}-{name}.{format}")
