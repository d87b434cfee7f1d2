"""Finding stored documents: those like a text or a document, and those most about a topic."""

from collections.abc import Callable
from typing import Annotated, Self

import numpy as np
from fastapi import APIRouter, Query, Response
from numpy.typing import NDArray
from pydantic import BaseModel, Field, model_validator

from app.documents import records
from app.documents.filters import Selected, Selection
from app.http.fields import ModelId, RequestBody
from app.http.responses import json_response
from app.loaded.stored import RequestedCorpus, TaggedCorpus
from app.tagging.inference import MAX_CHARACTERS
from app.topics.listing import Index
from engine.model.ranking import largest
from engine.tagging.passages import evidence

router = APIRouter(prefix="/v1/models/{model_id}", tags=["search"])


class SimilarityRequest(RequestBody):
    """What to look for: one of `text`, `tokens` and `document_id`."""

    text: str | None = Field(None, max_length=MAX_CHARACTERS, examples=["The bank raised its loan rate."])
    tokens: list[str] | None = Field(None, examples=[None])
    document_id: str | None = Field(None, description="A document of the same corpus.", examples=[None])
    limit: int = Field(10, ge=1, le=1000, description="How many documents at most.")

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if [self.text, self.tokens, self.document_id].count(None) != 2:
            raise ValueError("give one of `text`, `tokens` and `document_id`")
        return self


class Hit(records.Summary):
    score: float = Field(description="From 0 to 1.", examples=[0.93])


class Hits(BaseModel):
    model_id: ModelId
    items: list[Hit] = Field(description="Best first.")


@router.post("/similar", response_model=Hits)
def find_similar(selection: Selected, like: SimilarityRequest) -> Response:
    """Find the documents whose θ is closest, by Σ_t √(θ_t θ'_t). Text with no known word matches nothing."""
    stored, warm = selection.stored, selection.stored.model.warm
    if like.document_id is None:
        [theta] = warm.tagger.theta(warm.encode([like.text or like.tokens or ""]))
    else:
        position = records.position_of(stored, like.document_id)
        [theta] = stored.theta([position])
        selection.allowed[position] = False
    root = np.sqrt(theta)
    return _hits(stored, *best(selection, lambda _, block: (np.sqrt(block) @ root).clip(0, 1), like.limit))


@router.get("/topics/{index}/documents", response_model=Hits)
def list_best_documents(
    stored: RequestedCorpus,
    index: Index,
    limit: Annotated[int, Query(ge=1, le=1000, description="How many at most.")] = 10,
) -> Response:
    """List a topic's best documents. The score is its share in them, lowered for very short ones."""
    return _hits(stored, *best_for_topic(stored, stored.model.topic(index), limit))


def best_for_topic(stored: TaggedCorpus, topic: int, limit: int) -> tuple[list[int], list[float]]:
    """The positions and scores of a topic's best documents."""
    weights, everything = (
        evidence(stored.lengths),
        Selection(stored, np.ones(len(stored.lengths), bool), None, None),
    )
    return best(everything, lambda positions, theta: theta[:, topic] * weights[positions], limit)


def best(
    selection: Selection, score: Callable[[NDArray, NDArray], NDArray], limit: int
) -> tuple[list[int], list[float]]:
    """The positions and scores of the best documents that score above 0."""
    scores = np.zeros(len(selection.allowed), np.float32)
    for positions, theta in selection.blocks():
        scores[positions] = score(positions, theta)
    chosen = largest(scores, limit)
    chosen = chosen[scores[chosen] > 0]
    return chosen.tolist(), scores[chosen].tolist()


def _hits(stored: TaggedCorpus, positions: list[int], scores: list[float]) -> Response:
    items = [
        item | {"score": score}
        for item, score in zip(records.summaries(stored, positions), scores, strict=True)
    ]
    return json_response({"model_id": stored.model.row.id, "items": items})
