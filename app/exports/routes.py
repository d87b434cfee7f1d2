"""Downloads: Φ, θ, mentions and tags as tables, the data for pyLDAvis, and the report."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, Literal
from urllib.parse import quote

import pyarrow as pa
import regex
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from app.cache.served_models import RequestedModel, ServedModel
from app.cache.tagged_corpus import RequestedCorpus
from app.documents.filters import Selected, SelectedDocuments
from app.exports import table_files, xlsx
from app.exports.html_report.content import gather
from app.exports.html_report.page import POLICY, render
from app.exports.result_tables import legend, mention_tables, phi_tables, tag_tables, theta_tables
from app.exports.table_files import MEDIA_TYPES, Format
from app.http.responses import JSON, NPZ, download_of, dumps, separated, streamed
from app.http.schemas import Method
from engine.model.model_file import npz
from engine.tagging.stored_tags import STORED_TOPICS
from store.problems import Problem
from store.tempdirs import needing_room

router = APIRouter(prefix="/v1/models/{model_id}", tags=["exports"])

TableFormat = Annotated[
    Format, Query(description="In CSV, an apostrophe precedes text that starts like a formula.")
]
Names = Annotated[
    bool | None, Query(description="Whether the table carries the topics' labels; by default only in xlsx.")
]

# At up to four bytes each, these fit into the 255 bytes that file systems allow.
MAX_NAME_CHARACTERS = 50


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
        return _table(model, None, "words", phi_tables(model, _named(names, format)), len(words), format)
    if names is False:
        raise Problem(422, "`names=false` does not apply to npz, which always has `labels`. Leave it out.")
    arrays = {"phi": em.phi, "topic_counts": em.topic_counts, "words": words, "labels": model.labels}
    return download(npz(arrays), NPZ, model, "-words.npz")


@router.get("/exports/theta", **download_of(*MEDIA_TYPES.values()))
def export_theta(
    selection: Selected,
    format: TableFormat = "csv",
    method: Annotated[Method, Query()] = "mean",
    names: Names = None,
) -> Response:
    """Download a row for each document: its uploaded columns, its top topic and label, and its θ."""
    tables = theta_tables(selection, method, _named(names, format), for_workbook=format == "xlsx")
    return _table(selection.stored.model, selection, "documents", tables, len(selection.positions), format)


@router.get("/exports/mentions", **download_of(*MEDIA_TYPES.values()))
def export_mentions(selection: Selected, format: TableFormat = "csv") -> Response:
    """Download a row for each mention: its place and text, its topic, and its sentiment."""
    rows = int(selection.has_mention.sum())
    return _table(selection.stored.model, selection, "mentions", mention_tables(selection), rows, format)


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
    shown = SelectedDocuments.everything(stored).with_topic.where(stored.lengths > 0)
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
    selection: SelectedDocuments | None,
    name: str,
    tables: Iterator[pa.Table],
    rows: int,
    format: Format,
) -> Response:
    if format == "xlsx":
        pieces = xlsx.write(name, tables, rows, legend(model, selection))
    else:
        pieces = table_files.write(tables, format)
    return download(pieces, MEDIA_TYPES[format], model, f"-{name}.{format}")


@router.get("/exports/report", **download_of("text/html"))
def export_report(
    selection: Selected,
    field: Annotated[
        list[str],
        Query(max_length=10, description="The metadata fields to report on; by default the likeliest few."),
    ] = [],  # noqa: B006
) -> Response:
    """Download a page that opens offline and prints: what to fix first, what changed, and the topics."""
    page = render(gather(selection, field))
    response = download([page.encode()], "text/html", selection.stored.model, "-report.html")
    response.headers["Content-Security-Policy"] = POLICY
    return response


def download(pieces: Iterable[bytes], media_type: str, model: ServedModel, ending: str) -> Response:
    """A file whose name is the words of the model's name, or else its id, and then `ending`."""
    words = regex.findall(r"[\p{L}\p{M}\p{N}_]+", model.row.name or "")
    name = ("-".join(words)[:MAX_NAME_CHARACTERS] or model.row.id) + ending
    disposition = f'attachment; filename="{name}"'
    if not name.isascii():
        disposition = f"attachment; filename=\"{model.row.id}{ending}\"; filename*=UTF-8''{quote(name)}"
    # A file that needs the disk is whole before its first piece, and only until then can we still refuse.
    pieces = iter(pieces)
    with needing_room("to write this download"):
        first = next(pieces, b"")
    response = streamed(chain([first], pieces), media_type)
    response.headers["Content-Disposition"] = disposition
    return response
