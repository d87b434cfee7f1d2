"""A map of a sample of the documents."""

from hashlib import sha256
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from app.documents import records
from app.documents.filters import Selected
from app.documents.search import MAX_MATCHES, SimilarityRequest, search
from app.http.responses import json_response
from app.http.schemas import Labels, ModelId
from engine.analysis.document_map import layout, sample
from engine.corpus.group import Arrays
from engine.tagging.document_fit import NO_TOPIC
from store.problems import Problem

router = APIRouter(prefix="/v1/models/{model_id}", tags=["search"])


class DocumentPoint(BaseModel):
    id: str = Field(examples=["ticket-17"])
    x: float = Field(description="From 0 to 1, like `y`.", examples=[0.45])
    y: float = Field(examples=[0.1])
    topic: int | None = Field(description="Its largest topic; null where it fits none.", examples=[1])
    snippet: str = Field(description="The start of the text.", examples=["The bank raised its loan rate."])


class DocumentMap(BaseModel):
    model_id: ModelId
    labels: Labels
    documents: int = Field(description="How many the sample was drawn from.", examples=[18846])
    items: list[DocumentPoint] = Field(description="In the corpus's order.")


@router.get("/map/documents", response_model=DocumentMap)
def get_document_map(
    selection: Selected,
    limit: Annotated[int, Query(ge=1, le=5000, description="How many documents at most.")] = 1000,
    search_text: Annotated[
        str | None,
        Query(
            alias="search", max_length=1000, description="Place the best matches of this text, not a sample."
        ),
    ] = None,
    like: Annotated[str | None, Query(description="The same for the id of a document.")] = None,
) -> Response:
    """Place a random sample of the documents that have a θ on a plane, similar ones close together."""
    stored = selection.stored
    if search_text is not None and like is not None:
        raise Problem(422, "Give one of `search` and `like`.")
    if search_text is not None or like is not None:
        sought = SimilarityRequest(
            text=search_text, tokens=None, document_id=like, limit=min(limit, MAX_MATCHES)
        )
        selection = selection.where(
            np.isin(np.arange(len(stored.lengths)), search(selection, sought).positions)
        )
    placeable = selection.where(stored.has_theta()).positions
    chosen = sample(placeable, limit)
    positions = chosen.tolist()

    def load() -> Arrays:
        return {"points": layout(stored.theta(positions), stored.encoder_vectors(positions))}

    points = stored.kept(("map", sha256(chosen.tobytes()).digest()), load)["points"]
    placed = zip(records.snippets_at(stored, positions), points, stored.topics[chosen].tolist(), strict=True)
    items = [
        {"id": id, "x": x, "y": y, "topic": None if topic == NO_TOPIC else topic, "snippet": snippet}
        for (id, snippet), (x, y), topic in placed
    ]
    return json_response(stored.model.fields | {"documents": len(placeable), "items": items})
