"""Stored documents beside their θ and tags."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import func, select

from app.http.fields import Theta
from app.loaded.stored import TaggedCorpus
from app.tagging.inference import result_fields
from app.tagging.token_json import TaggedTokens
from engine.tagging.offsets import align
from engine.text import Text
from store.database import reading
from store.folders import MissingFile
from store.problems import Problem
from store.tables.corpora import DocumentRow

SNIPPET_CHARACTERS = 200


class Summary(BaseModel):
    """A stored document, in short."""

    id: str = Field(examples=["ticket-17"])
    theta: Theta
    known_tokens: int = Field(examples=[41])
    topic: int | None = Field(description="The topic with the largest share.", examples=[1])
    date: datetime | None = Field(examples=["2024-01-31T00:00:00Z"])
    meta: dict[str, Any] = Field(examples=[{"channel": "email"}])
    snippet: str = Field(description="The start of the text.", examples=["The bank raised its loan rate."])


def summaries(stored: TaggedCorpus, positions: list[int], method: str = "mean") -> list[dict[str, Any]]:
    """The fields of `Summary` for each of these documents."""
    snippet = func.substr(DocumentRow.text, 1, SNIPPET_CHARACTERS).label("snippet")
    rows = _rows(
        stored, positions, DocumentRow.id, DocumentRow.date, DocumentRow.meta, DocumentRow.tokens, snippet
    )
    theta = stored.theta(positions, method)
    starts = result_fields((row.id for row in rows), theta, stored.lengths[positions])
    return [
        head
        | {"topic": topic if head["known_tokens"] else None, "date": row.date, "meta": row.meta}
        | {"snippet": row.snippet or " ".join(row.tokens or [])[:SNIPPET_CHARACTERS]}
        for head, row, topic in zip(starts, rows, theta.argmax(1).tolist(), strict=True)
    ]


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
    query = select(DocumentRow.position).filter_by(folder=stored.corpus.folder, id=document_id)
    with reading() as session:
        position = None if "\0" in document_id else session.scalar(query)
    if position is None:
        raise Problem(404, f"{stored.corpus.id} has no document {document_id[:100]!r}. Check the id.")
    return position


def content(document: Any) -> Text:
    """What the model read of a document."""
    return document.text or "" if document.tokens is None else document.tokens


def stored_tags(stored: TaggedCorpus, documents: list[Any], top: int | None = None) -> TaggedTokens:
    """The tokens of consecutive documents of one run, with the tags that were stored for them."""
    words, topics, p = stored.tags(documents[0].position, len(documents))
    tokens, rows = align(stored.model.warm.tokenize(map(content, documents)), words)
    return TaggedTokens(tokens, topics[rows, :top], p[rows, :top])


def _rows(stored: TaggedCorpus, positions: Sequence[int], *columns: Any) -> list[Any]:
    wanted = DocumentRow.position.in_(positions)
    if isinstance(positions, range):
        wanted = DocumentRow.position.between(positions.start, positions.stop - 1)
    query = select(DocumentRow.position, *columns).where(DocumentRow.folder == stored.corpus.folder, wanted)
    with reading() as session:
        found = {row.position: row for row in session.execute(query)}
    if len(found) < len(set(positions)):
        raise MissingFile
    return [found[position] for position in positions]
