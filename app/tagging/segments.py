"""Segments of new text."""

from typing import Any

import numpy as np
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from app.cache.served_models import ModelName, ServedModel, recent_model
from app.http.responses import json_response
from app.http.schemas import ModelId, Offsets, TopicIndex
from app.tagging.inference import check_word_pieces, checked_cost
from app.tagging.scheduling import in_thread
from app.tagging.schemas import Documents
from engine.tagging.offsets import utf16_offsets
from engine.tagging.segments import DEFAULT_PENALTY, segment
from engine.tagging.stored_tags import STORED_TOPICS
from engine.text import Text

router = APIRouter(tags=["tagging"])


class SegmentRequest(Documents):
    penalty: float = Field(
        DEFAULT_PENALTY, gt=0, le=1000, description="The cost of a cut: higher gives fewer, longer segments."
    )
    offsets: Offsets = "code_points"


class SegmentView(BaseModel):
    start: int = Field(examples=[0])
    end: int = Field(examples=[30])
    topic: TopicIndex
    label: str = Field(examples=["loan, cash, debt"])
    confidence: float = Field(description="The mean p(t|i) of this topic in the segment.", examples=[0.97])


class SegmentResult(BaseModel):
    id: str | int | None = Field(examples=["a"])
    segments: list[SegmentView] = Field(description="In order, covering the text; none if no word is known.")


class SegmentAnswer(BaseModel):
    model_id: ModelId
    results: list[SegmentResult]


@router.post("/v1/models/{model_id}/segments", response_model=SegmentAnswer)
async def segments(model_id: ModelName, request: SegmentRequest) -> Response:
    """Cut each document into spans of one topic, between sentences where it can."""
    model = await recent_model(model_id)
    cost = checked_cost(model.warm, request.texts)
    return await in_thread(cost, _answer, model, request)


def _answer(model: ServedModel, request: SegmentRequest) -> Response:
    check_word_pieces(model.warm, request.texts)
    results = [
        {"id": each.id, "segments": _segments(model, each.content, request)} for each in request.documents
    ]
    return json_response({"model_id": model.row.id, "results": results})


def _segments(model: ServedModel, text: Text, request: SegmentRequest) -> list[dict[str, Any]]:
    tokens = model.warm.model.tokenize([text])
    tags = model.warm.tagger.tag(tokens.corpus, STORED_TOPICS, geometric=False)
    spans = segment(text, tokens, tags, model.warm.ranking, request.penalty)
    edges = np.array([span[:2] for span in spans], int)
    places = utf16_offsets(text, edges) if request.offsets == "utf16" else edges
    return [
        {"start": start, "end": end, "topic": topic, "label": model.labels[topic], "confidence": confidence}
        for (start, end), (_, _, topic, confidence) in zip(places.tolist(), spans, strict=True)
    ]
