"""The stored θ and tags of a corpus's documents."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, cast

import numpy as np
from fastapi import APIRouter, Path, Query, Response
from numpy.typing import NDArray
from pydantic import Field

from app.cache.served_models import RequestedModel, warm_model
from app.cache.tagged_corpus import find_tagged
from app.documents import records
from app.documents.filters import Selected, SelectedDocuments
from app.documents.highlights import Listed, WithExcerpts, with_excerpts
from app.documents.sorting import clearest_positions, sorted_positions
from app.http.paging import Cursor, Page, Paging
from app.http.responses import json_response, streamed
from app.http.schemas import Labels, Method, ModelId
from app.tagging.inference import TaggedTokens, TaggingTask
from app.tagging.result_json import document_fields, with_tags
from app.tagging.schemas import TagOptions, TagResult
from engine.tagging.offsets import joined
from store.problems import Problem

router = APIRouter(prefix="/v1/models/{model_id}/documents", tags=["documents"])


class DocumentPage(Page[Listed]):
    model_id: ModelId
    cursor: str | None = Field(
        description="As `next`, but on the last page too. Pass it as `after` later for what has come since. "
        "A sorted list has none.",
        examples=["4999"],
    )


class DocumentOptions(TagOptions):
    corpus_id: str | None = Field(
        None, description="A corpus that the model has tagged; by default, its own."
    )
    id: str | None = Field(
        None, description="The document's id, where a path cannot hold it: `documents/?id=..`."
    )


class TaggedDocument(TagResult):
    model_id: ModelId
    labels: Labels
    text: str = Field(description="What the offsets count in.", examples=["The Bank raised its loan rate."])
    date: datetime | None = Field(examples=["2024-01-31T00:00:00Z"])
    meta: dict[str, Any] = Field(examples=[{"channel": "email"}])


@router.get("", response_model=DocumentPage)
def list_tagged_documents(
    selection: Selected,
    page: Paging,
    method: Annotated[Method, Query()] = "mean",
    sort: Annotated[
        str | None, Query(description="A metadata field to sort by. Documents without a value come last.")
    ] = None,
    descending: Annotated[bool, Query(description="With `sort`: the highest or latest first.")] = False,
    clearest: Annotated[
        bool, Query(description="Instead of `sort`: first those whose matching mention is clearest.")
    ] = False,
    excerpts: WithExcerpts = False,
) -> Response:
    """List documents with their θ, filtered by topic, date, metadata and words, in any column's order."""
    if descending and sort is None:
        raise Problem(422, "`descending` turns a sorted list round. Name a field with `sort`.")
    if clearest and sort is not None:
        raise Problem(422, "A list has one order. Give one of `sort` and `clearest`.")
    if sort is not None:
        positions, cursors = _page_of(sorted_positions(selection, sort, descending), page)
    elif clearest:
        positions, cursors = _page_of(clearest_positions(selection), page)
    else:
        positions, cursors = _page_in_order(selection, page)
    items = records.summaries(selection.stored, positions, method)
    items = with_excerpts(selection, items, positions) if excerpts else items
    return json_response({"model_id": selection.stored.model.row.id, "items": items} | cursors)


def _page_in_order(selection: SelectedDocuments, page: Cursor) -> tuple[list[int], dict[str, str | None]]:
    """Its cursors are documents' numbers, which hold as the corpus changes."""
    numbering = selection.stored.corpus.numbering
    start = int(numbering.positions(page.start))
    positions = (start + np.flatnonzero(selection.allowed[start:])[: page.limit + 1]).tolist()
    following = str(numbering.numbers(positions[-2])) if len(positions) > page.limit else None
    cursor = following or str(max(numbering.end, page.start) - 1)
    return positions[: page.limit], {"next": following, "cursor": cursor}


def _page_of(positions: NDArray[np.intp], page: Cursor) -> tuple[list[int], dict[str, str | None]]:
    """Its cursor is a rank among these documents."""
    end = page.start + page.limit
    following = str(end - 1) if end < len(positions) else None
    return positions[page.start : end].tolist(), {"next": following, "cursor": None}


@router.get("/{document_id:path}", response_model=TaggedDocument)
def get_tagged_document(
    model: RequestedModel,
    document_id: Annotated[str, Path(examples=["ticket-17"])],
    options: Annotated[DocumentOptions, Query()],
) -> Response:
    """Get a document with its stored tags. Each token's best five topics are stored; more are recomputed."""
    if document_id and options.id is not None:
        raise Problem(422, "`id` takes the place of the id in the path. Give only one of them.")
    stored, warm = find_tagged(model, options.corpus_id), model.warm
    positions = [records.position_of(stored, document_id or options.id or "")]
    [document] = records.documents_at(stored, positions)
    text = records.content(document)
    task = TaggingTask.with_options(warm, [text], options)
    if task.is_plain:
        tagged = records.stored_tags(stored, [document], task.top)
    else:
        fresh = replace(task, warm=warm_model(model.row.folder, stored.corpus.ordered)).run()
        tagged = cast(TaggedTokens, fresh.tokens)
    topics = records.topics_of(stored, positions, [len(joined(text))], options.method)
    [head] = document_fields([document.id], topics.with_offsets(options.offsets, [text]))
    head |= model.fields | {"text": joined(text), "date": document.date, "meta": document.meta}
    return streamed(next(with_tags([head], tagged, [text], warm.words, options)))
