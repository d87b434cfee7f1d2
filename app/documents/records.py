"""Stored documents beside their θ and tags."""

from collections import namedtuple
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field
from sqlalchemy import func

from app.cache.tagged_corpus import TaggedCorpus
from app.http.schemas import NoTopicReason, Theta
from app.tagging.inference import DocumentTopics, TaggedTokens
from app.tagging.result_json import document_fields
from app.tagging.schemas import Mention
from engine.corpus.arrays import Corpus
from engine.tagging.mentions import of_documents
from engine.tagging.offsets import joined, stored_tokens
from engine.text import Text
from store.documents import positions_of, rows_at
from store.problems import Problem
from store.tables.corpora import DocumentRow

SNIPPET_CHARACTERS = 200
_SNIPPET = func.substr(DocumentRow.text, 1, SNIPPET_CHARACTERS).label("start"), DocumentRow.tokens
_LENGTH = func.length(DocumentRow.text).label("length")


class Summary(BaseModel):
    """A stored document, in short."""

    id: str = Field(examples=["ticket-17"])
    theta: Theta
    known_tokens: int = Field(examples=[41])
    fit: float = Field(description="How well it fits the topics, from 0 to 1.", examples=[0.94])
    topic: int | None = Field(description="Its largest topic; null where it fits none.", examples=[1])
    no_topic_reason: NoTopicReason | None = Field(description="Why `topic` is null.", examples=[None])
    mentions: list[Mention]
    date: datetime | None = Field(examples=["2024-01-31T00:00:00Z"])
    meta: dict[str, Any] = Field(examples=[{"channel": "email"}])
    snippet: str = Field(description="The start of the text.", examples=["The bank raised its loan rate."])


class PlacedTags(NamedTuple):
    """Arrays with an entry for each known token of some documents; `owners` numbers its document."""

    owners: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    words: NDArray[np.int32]
    topics: NDArray[np.integer]
    p: NDArray[np.floating]


def summaries(stored: TaggedCorpus, positions: list[int], method: str = "mean") -> list[dict[str, Any]]:
    """The fields of `Summary` for each of these documents."""
    rows = _rows(stored, positions, DocumentRow.id, DocumentRow.date, DocumentRow.meta, *_SNIPPET, _LENGTH)
    lengths = [row.length or len(joined(row.tokens or "")) for row in rows]
    heads = document_fields([row.id for row in rows], topics_of(stored, positions, lengths, method))
    return [
        head | {"date": row.date, "meta": row.meta, "snippet": _snippet(row)}
        for head, row in zip(heads, rows, strict=True)
    ]


def topics_of(
    stored: TaggedCorpus, positions: list[int], characters: list[int], method: str
) -> DocumentTopics:
    """What these documents, whose texts have so many `characters`, share with freshly tagged ones."""
    mentions = [own.copy() for own in of_documents(stored.all_mentions, positions)]
    for own, length in zip(mentions, characters, strict=True):
        own["end"] = np.minimum(own["end"], length)  # A tagging of 0.2.0 does not know where its texts end.
    theta, known_tokens = stored.theta(positions, method), stored.lengths[positions]
    fit, topics = stored.fit[positions], stored.topics[positions]
    return DocumentTopics(theta, known_tokens, fit, topics, mentions, stored.unanswered()[positions])


def snippets_at(stored: TaggedCorpus, positions: Sequence[int]) -> list[tuple[str, str]]:
    """The id of each of these documents, and the start of its text."""
    return [(row.id, _snippet(row)) for row in _rows(stored, positions, DocumentRow.id, *_SNIPPET)]


def documents_at(stored: TaggedCorpus, positions: Sequence[int]) -> list[Any]:
    """The whole rows of these documents."""
    return _rows(
        stored,
        positions,
        DocumentRow.id,
        DocumentRow.date,
        DocumentRow.meta,
        DocumentRow.text,
        DocumentRow.tokens,
    )


def position_of(stored: TaggedCorpus, document_id: str) -> int:
    """Where the document with this id stands in the corpus."""
    position = positions_of(stored.corpus, [document_id]).get(document_id)
    if position is None:
        raise Problem(404, f"{stored.corpus.id} has no document {document_id[:100]!r}. Check the id.")
    return position


def content(document: Any) -> Text:
    """What the model read of a document."""
    return document.text or "" if document.tokens is None else document.tokens


def stored_tags(stored: TaggedCorpus, documents: list[Any], top: int | None = None) -> TaggedTokens:
    """The tokens of consecutive documents of one run, with the tags that were stored for them."""
    first, count = documents[0].position, len(documents)
    words, topics, p = stored.tags(first, count)
    known = Corpus(words, np.append(0, stored.lengths[first : first + count].cumsum()))
    tokens, rows = stored_tokens(stored.model.warm.vocabulary, list(map(content, documents)), known)
    return TaggedTokens(tokens, topics[:, :top].take(rows, 0), p[:, :top].take(rows, 0))


def placed_tags(stored: TaggedCorpus, documents: list[Any]) -> PlacedTags:
    """The tags of consecutive documents of one run. Without stored places, their text is read again."""
    first, count = documents[0].position if documents else 0, len(documents)
    if edges := stored.token_edges(first, count):
        owners = np.repeat(np.arange(count), stored.lengths[first : first + count])
        starts, ends = edges
        return PlacedTags(owners, starts, ends, *stored.tags(first, count))
    tagged = stored_tags(stored, documents)
    tokens, known = tagged.tokens, tagged.tokens.words >= 0
    edges = tokens.starts[known], tokens.ends[known]
    return PlacedTags(tokens.corpus.token_documents, *edges, tokens.corpus.words, tagged.topics, tagged.p)


def texts_at(stored: TaggedCorpus, positions: Sequence[int]) -> list[Any]:
    """The rows of these documents, without their dates and metadata."""
    return _rows(stored, positions, DocumentRow.id, DocumentRow.text, DocumentRow.tokens)


def _snippet(row: Any) -> str:
    return row.start or " ".join(row.tokens or [])[:SNIPPET_CHARACTERS]


def _rows(stored: TaggedCorpus, positions: Sequence[int], *columns: Any) -> list[Any]:
    """Each row has its `position`, and these columns."""
    rows = rows_at(stored.corpus, positions, *columns)
    record = _record_type(rows[0]._fields[1:] if rows else ())
    return [record(position, *row[1:]) for position, row in zip(positions, rows, strict=True)]


@cache
def _record_type(fields: tuple[str, ...]) -> Any:
    return namedtuple("Record", ["position", *fields])
