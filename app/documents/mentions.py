"""The mentions in a corpus's documents."""

import numpy as np
from fastapi import APIRouter, Response
from pydantic import Field

from app.documents import records
from app.documents.filters import Selected
from app.http.paging import Page, Paging
from app.http.responses import json_response
from app.http.schemas import Labels, ModelId, Offsets
from app.tagging.result_json import sentiment_json
from app.tagging.schemas import Mention
from engine.tagging.offsets import joined, utf16_offsets

router = APIRouter(prefix="/v1/models/{model_id}", tags=["documents"])


class StoredMention(Mention):
    document_id: str = Field(examples=["ticket-17"])
    text: str = Field(examples=["The bank raised its loan rate."])


class MentionPage(Page[StoredMention]):
    model_id: ModelId
    labels: Labels


@router.get("/mentions", response_model=MentionPage)
def list_mentions(selection: Selected, page: Paging, offsets: Offsets = "code_points") -> Response:
    """List mentions with their text, in the corpus's order. `mentions` and `sentiment` choose among them."""
    stored = selection.stored
    numbers = page.start + np.flatnonzero(selection.has_mention[page.start :])[: page.limit + 1]
    mentions = stored.all_mentions[numbers[: page.limit]]
    items = []
    for mention, document in zip(
        mentions, records.texts_at(stored, mentions["document"].tolist()), strict=True
    ):
        text = joined(records.content(document))
        edges = np.minimum([mention["start"], mention["end"]], len(text))
        start, end = (utf16_offsets(text, edges) if offsets == "utf16" else edges).tolist()
        items.append(
            {"document_id": document.id, "start": start, "end": end, "text": text[edges[0] : edges[1]]}
            | {"topic": int(mention["topic"]), "sentiment": sentiment_json(float(mention["sentiment"]))}
        )
    following = str(numbers[-2]) if len(numbers) > page.limit else None
    return json_response(stored.model.fields | {"items": items, "next": following})
