"""The stored θ and tags of a corpus's documents."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, cast

import numpy as np
from fastapi import APIRouter, Path, Query, Response
from pydantic import Field

from app.cache.served_models import RequestedModel, warm_model
from app.cache.tagged_corpus import find_tagged
from app.documents import records
from app.documents.filters import Selected
from app.http.paging import Page, Paging
from app.http.responses import json_response, streamed
from app.http.schemas import Labels, Method, ModelId
from app.tagging.inference import TaggedTokens, TaggingTask
from app.tagging.result_json import document_fields, with_tags
from app.tagging.schemas import TagOptions, TagResult
from engine.tagging.offsets import joined
from store.problems import Problem

router = APIRouter(prefix="/v1/models/{model_id}/documents", tags=["documents"])


class DocumentPage(Page[records.Summary]):
    model_id: ModelId
    cursor: str = Field(
        description="As `next`, but on the last page too. Pass it as `after` later for what has come since.",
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
    selection: Selected, page: Paging, method: Annotated[Method, Query()] = "mean"
) -> Response:
    """List documents with their θ, in the corpus's order, filtered by topic, date, metadata and words."""
    numbering = selection.stored.corpus.numbering
    start = int(numbering.positions(page.start))
    positions = (start + np.flatnonzero(selection.allowed[start:])[: page.limit + 1]).tolist()
    items = records.summaries(selection.stored, positions[: page.limit], method)
    following = str(numbering.numbers(positions[-2])) if len(positions) > page.limit else None
    return json_response(
        {
            "model_id": selection.stored.model.row.id,
            "items": items,
            "next": following,
            "cursor": following or str(max(numbering.end, page.start) - 1),
        }
    )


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
