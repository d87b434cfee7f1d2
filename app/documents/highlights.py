"""The part of a document that shows why a list has it: its matching mentions and words, marked."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from fastapi import Query
from pydantic import BaseModel, Field

from app.documents import records
from app.documents.exact_search import places_of
from app.documents.filters import SelectedDocuments
from app.tagging.result_json import sentiment_json
from engine.tagging.mentions import Mentions, of_documents
from engine.tagging.offsets import joined

Span = tuple[int, int]
WithExcerpts = Annotated[bool, Query(description="Also give each document's `excerpt`.")]

EXCERPT_CHARACTERS, LEAD_CHARACTERS, LONGEST_WORD = 400, 100, 30
_SPACE = re.compile(r"\s")


class ExcerptPart(BaseModel):
    """A stretch of an excerpt."""

    text: str = Field(examples=["The bank raised its loan rate."])
    match: bool = Field(description="Whether it is a word or a phrase that was sought.")
    topic: int | None = Field(description="Set within a mention that the filters ask for.", examples=[1])
    sentiment: float | None = Field(description="That mention's.", examples=[-0.82])


class Listed(records.Summary):
    excerpt: list[ExcerptPart] = Field(
        [], description="On request: about 400 characters round the first match, with … where they are cut."
    )


def with_excerpts(
    selection: SelectedDocuments, summaries: list[dict[str, Any]], positions: list[int]
) -> list[dict[str, Any]]:
    """The summaries of the documents at these positions, each with its `excerpt`."""
    mentions = selection.stored.all_mentions
    asks_for_mentions = selection.topic is not None or selection.sentiment
    mentions = mentions[selection.has_mention] if asks_for_mentions else mentions[:0]
    excerpts = []
    for position, own in zip(positions, of_documents(mentions, positions), strict=True):
        [document] = records.texts_at(selection.stored, [position])  # One at a time, as each may be a book.
        text = joined(records.content(document))
        excerpts.append(_excerpt(text, _matches(selection, document, text), own))
    return [summary | {"excerpt": excerpt} for summary, excerpt in zip(summaries, excerpts, strict=True)]


def _matches(selection: SelectedDocuments, document: Any, text: str) -> list[Span]:
    """Where the sought phrases stand, and then the forms of the sought words."""
    spans = [span for phrase in selection.phrases for span in places_of(phrase, text)]
    if selection.words:
        tags = records.placed_tags(selection.stored, [document])
        sought = np.isin(tags.words, selection.words)
        spans += zip(tags.starts[sought].tolist(), tags.ends[sought].tolist(), strict=True)
    return spans


def _excerpt(text: str, matches: list[Span], mentions: Mentions) -> list[dict[str, Any]]:
    spoken = list(zip(mentions["start"].tolist(), mentions["end"].tolist(), strict=True))
    focus, _ = (matches or spoken or [(0, 0)])[0]
    first, last = _window(text, focus)
    matches = [(start, end) for start, end in matches if start < last and end > first]
    edges = {first, last, *(edge for span in matches + spoken for edge in span if first < edge < last)}
    pieces = [
        _piece(text[start:end], _holder(matches, start) is not None, mentions, _holder(spoken, start))
        for start, end in pairwise(sorted(edges))
    ]
    cut = _piece("…", False, mentions, None)
    return [cut] * (first > 0) + pieces + [cut] * (last < len(text))


def _window(text: str, focus: int) -> Span:
    """From a little before this place, and from the text's start where that is near. No word is cut."""
    first = min(focus - LEAD_CHARACTERS, len(text) - EXCERPT_CHARACTERS)
    first = _word_end(text, first) if first > LEAD_CHARACTERS else 0
    return first, _word_end(text, first + EXCERPT_CHARACTERS)


def _word_end(text: str, place: int) -> int:
    space = _SPACE.search(text, place, place + LONGEST_WORD)
    return space.start() if space else len(text) if place + LONGEST_WORD >= len(text) else place


def _holder(spans: Iterable[Span], place: int) -> int | None:
    """The index of the span that holds this place."""
    return next((index for index, (start, end) in enumerate(spans) if start <= place < end), None)


def _piece(text: str, match: bool, mentions: Mentions, index: int | None) -> dict[str, Any]:
    piece = {"text": text, "match": match, "topic": None, "sentiment": None}
    if index is None:
        return piece
    mention = mentions[index]
    return piece | {"topic": int(mention["topic"]), "sentiment": sentiment_json(float(mention["sentiment"]))}
