"""The mentions in a corpus's documents."""

from dataclasses import replace

import numpy as np
from fastapi import APIRouter, Response
from pydantic import Field

from app.cache.tagged_corpus import TaggedCorpus
from app.documents import records
from app.documents.filters import Selected
from app.http.paging import Cursor, Page, Paging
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
    start = _start(stored, page)
    numbers = start + np.flatnonzero(selection.has_mention[start:])[: page.limit + 1]
    mentions = stored.all_mentions[numbers[: page.limit]]
    items = []
    for mention, document in zip(
        mentions, records.texts_at(stored, mentions["document"].tolist()), strict=True
    ):
        text = joined(records.content(document))
        edges = np.minimum([mention["start"], mention["end"]], len(text))
        first, last = (utf16_offsets(text, edges) if offsets == "utf16" else edges).tolist()
        items.append(
            {"document_id": document.id, "start": first, "end": last, "text": text[edges[0] : edges[1]]}
            | {"topic": int(mention["topic"]), "sentiment": sentiment_json(float(mention["sentiment"]))}
        )
    following = _cursor(stored, numbers[-2]) if len(numbers) > page.limit else None
    return json_response(stored.model.fields | {"items": items, "next": following})


def _cursor(stored: TaggedCorpus, index: int) -> str:
    """A mention's document by its number, and its rank in it: neither changes as the corpus does."""
    documents = stored.all_mentions["document"]
    rank = index - documents.searchsorted(documents[index])
    return f"{stored.corpus.numbering.numbers(documents[index])}-{rank}"


def _start(stored: TaggedCorpus, page: Cursor) -> int:
    """The index of the first mention after a `_cursor`."""
    if page.after is None:
        return 0
    number, rank = (replace(page, after=part).start - 1 for part in page.after.partition("-")[::2])
    positions = stored.corpus.numbering.positions([number, number + 1]).astype(np.int32)
    first, end = stored.all_mentions["document"].searchsorted(positions).tolist()
    return min(first + rank + 1, end)
