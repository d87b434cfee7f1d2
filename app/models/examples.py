"""A model's examples, and the documents that would make the best further ones."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app.cache.served_models import RequestedModel
from app.cache.tagged_corpus import find_tagged
from engine.editing.doubts import worth_checking
from engine.model.examples import ExampleKind
from engine.tagging.document_fit import NO_TOPIC
from store.documents import document_ids, texts_at

# The documents to check come from this many stored runs, at most.
CHECKED_RUNS = 10
CANDIDATE_TOPICS = 3

router = APIRouter(prefix="/v1/models/{model_id}", tags=["editing"])


class ExampleView(BaseModel):
    topic: int = Field(examples=[3])
    kind: ExampleKind
    text: str | list[str] | None = Field(
        description="Null if it was left out of the model's file.", examples=["My card has not come yet."]
    )
    corpus_id: str | None = Field(examples=["corpus_663fe1a32a7ea474d4157"])
    document_id: str | None = Field(examples=["ticket-17"])
    span: tuple[int, int] | None = Field(description="The start and end of a mention.", examples=[None])
    guess: int | None = Field(description="Its topic in cross-validation.", examples=[3])


class ExampleList(BaseModel):
    total: int = Field(examples=[385])
    items: list[ExampleView]


class DoubtfulDocument(BaseModel):
    id: str = Field(examples=["ticket-17"])
    text: str = Field(examples=["My card has not come yet."])
    topic: int | None = Field(examples=[3])
    candidates: list[int] = Field(description="Its likeliest topics, in order.", examples=[[3, 11, 0]])
    doubt: float = Field(description="From 0, for a sure topic, to 1, for a tie.", examples=[0.93])


class DoubtfulDocuments(BaseModel):
    items: list[DoubtfulDocument] = Field(description="The one most worth checking first.")


@router.get("/examples")
def list_examples(
    model: RequestedModel,
    topic: Annotated[int | None, Query(ge=0, description="Only this topic's.")] = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> ExampleList:
    """List the names, descriptions, words and texts that define a model's topics."""
    examples = [each for each in model.warm.model.examples.items if topic in (None, each.topic)]
    items = [ExampleView.model_validate(each, from_attributes=True) for each in examples[offset:][:limit]]
    return ExampleList(total=len(examples), items=items)


@router.get("/doubts")
def list_doubts(model: RequestedModel, limit: Annotated[int, Query(ge=1, le=1000)] = 20) -> DoubtfulDocuments:
    """List the documents most worth checking. Answer with `assign` edits, also where the topic is right."""
    tagged = find_tagged(model, None)
    runs = tagged.runs[:: -(-len(tagged.runs) // CHECKED_RUNS)]
    positions = np.concatenate([np.arange(*tagged.firsts[run : run + 2]) for run in runs])
    theta = np.concatenate([tagged.run_theta(run) for run in runs])
    found = worth_checking(model.warm.model, tagged.spread(CHECKED_RUNS), theta, limit)
    places = positions[found.documents].tolist()
    ids, topics = document_ids(tagged.corpus, places), tagged.topics[places].tolist()
    items = [
        DoubtfulDocument(
            id=id,
            text=text if isinstance(text, str) else " ".join(text),
            topic=None if topic == NO_TOPIC else topic,
            candidates=[t for t in np.argsort(-shares)[:CANDIDATE_TOPICS].tolist() if shares[t] > 0],
            doubt=doubt,
        )
        for id, text, topic, shares, doubt in zip(
            ids, texts_at(tagged.corpus, places), topics, theta[found.documents], found.doubt, strict=True
        )
    ]
    return DoubtfulDocuments(items=items)
