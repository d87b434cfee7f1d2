"""Text from the corpus that shows what a topic or a word means."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from app.cache.served_models import RequestedModel
from app.cache.tagged_corpus import CorpusId, TaggedCorpus, find_tagged
from app.documents import records
from app.documents.filters import Selected
from app.http.schemas import ModelId, Offsets, TopicIndex
from app.topics.quotes import QuotedMention, best_mentions, quotable
from app.topics.routes import Index
from engine.analysis.quotes import PASSAGE_TOKENS, best_windows
from engine.em.em_model import topics_of_words
from engine.model.keywords import largest
from engine.tagging.offsets import joined, utf16_offsets
from store.problems import Problem

router = APIRouter(prefix="/v1/models/{model_id}", tags=["topics"])

EXAMPLE_REACH = 12
MIN_SENSE = 0.01

Limit = Annotated[int, Query(ge=1, le=50, description="How many at most.")]


class Excerpt(BaseModel):
    document_id: str = Field(examples=["ticket-17"])
    start: int = Field(description="Where `text` starts in the document.", examples=[0])
    end: int = Field(examples=[29])
    text: str = Field(examples=["The bank raised its loan rate"])


class Passage(Excerpt):
    score: float = Field(description="The mean p(t|i) of its known tokens.", examples=[0.97])
    sentiment: float | None = Field(description="That of the mention that it is from.", examples=[-0.82])


class Passages(BaseModel):
    model_id: ModelId
    items: list[Passage]


class Example(Excerpt):
    word_start: int = Field(description="Where the word starts in the document.", examples=[4])
    word_end: int = Field(examples=[8])


class Sense(BaseModel):
    topic: TopicIndex
    label: str = Field(examples=["loan, cash, debt"])
    p: float = Field(description="p(t|w).", examples=[0.5])
    example: Example | None = Field(description="Null if no token of the word has this as its best topic.")


class Senses(BaseModel):
    model_id: ModelId
    word: str = Field(description="The vocabulary's entry.", examples=["bank"])
    topics: list[Sense] = Field(description="Likeliest first.")


@router.get("/topics/{index}/passages")
def list_best_passages(
    selection: Selected, index: Index, limit: Limit = 5, offsets: Offsets = "code_points"
) -> Passages:
    """List a topic's best mentions. Of a long one, the passages whose tokens belong to the topic most."""
    stored = selection.stored
    mentions = quotable(selection, stored.model.topic(index), limit)
    found = [
        (rank, Passage(**_excerpt(quoted.document, *edges, offsets), score=score, sentiment=quoted.sentiment))
        for quoted in best_mentions(selection, mentions, limit)
        for rank, (edges, score) in enumerate(_passages(quoted, limit))
    ]
    # A mention's later passages come after the first ones of all others.
    items = [passage for _, passage in sorted(found, key=lambda pair: pair[0])[:limit]]
    return Passages(model_id=stored.model.row.id, items=items)


def _passages(quoted: QuotedMention, limit: int) -> Iterator[tuple[tuple[int, int], float]]:
    """Where each starts and ends, and its mean p(t|i)."""
    p, tags = quoted.p, quoted.tags
    if len(p) <= PASSAGE_TOKENS:
        yield quoted.span, float(p.mean()) if len(p) else 0
        return
    for first, last, total in best_windows(p, limit):
        yield (tags.starts[first], tags.ends[last - 1]), total / (last - first)


@router.get("/words/{word:path}")
def get_word(
    model: RequestedModel,
    word: Annotated[str, Path(description="As it might stand in a text.", examples=["bank"])],
    corpus_id: CorpusId = None,
    limit: Limit = 5,
    offsets: Offsets = "code_points",
) -> Senses:
    """Get a word's topics, with an example of each sense from the corpus."""
    found = model.warm.vocabulary.index(word)
    if found is None and (parts := model.warm.vocabulary.indexes(word)):
        raise Problem(
            404, f"{word[:100]!r} is a phrase. Ask for its words: {', '.join(model.warm.words[parts[:10]])}."
        )
    if found is None:
        raise Problem(
            404, f"{word[:100]!r} is not in the vocabulary: it is a stop word, or too rare or too common."
        )
    stored = find_tagged(model, corpus_id) if corpus_id or model.row.corpus_id else None
    p, _ = topics_of_words(model.warm.ranking.phi[found], model.warm.ranking.shares)
    senses = [
        Sense(
            topic=t,
            label=model.labels[t],
            p=p[t],
            example=_example(stored, found, t, offsets) if stored else None,
        )
        for t in largest(p, limit).tolist()
        if p[t] > MIN_SENSE * p.max()
    ]
    return Senses(model_id=model.row.id, word=model.warm.words[found], topics=senses)


def _example(stored: TaggedCorpus, word: int, topic: int, offsets: str) -> Example | None:
    best = stored.best_example(word, topic, stored.model.warm.topics)
    for document in records.documents_at(stored, [best[1]] if best else []):
        tagged = records.stored_tags(stored, [document])
        tokens = tagged.tokens
        sureness = tagged.p[:, 0] * (tagged.topics[:, 0] == topic) * (tokens.corpus.words == word)
        if sureness.any():
            at = np.flatnonzero(tokens.words >= 0)[sureness.argmax()]
            first, last = max(at - EXAMPLE_REACH, 0), min(at + EXAMPLE_REACH, len(tokens.words) - 1)
            place = _excerpt(document, tokens.starts[at], tokens.ends[at], offsets)
            around = _excerpt(document, tokens.starts[first], tokens.ends[last], offsets)
            return Example(**around, word_start=place["start"], word_end=place["end"])
    return None


def _excerpt(document: Any, start: int, end: int, offsets: str) -> dict[str, Any]:
    """The text between two code points."""
    text, edges = joined(records.content(document)), np.array([start, end])
    start, end = (utf16_offsets(text, edges) if offsets == "utf16" else edges).tolist()
    return {"document_id": document.id, "start": start, "end": end, "text": text[edges[0] : edges[1]]}
