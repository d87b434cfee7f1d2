"""Real text from the documents, short enough to quote, with its source and without contact details."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

import numpy as np

from app.documents import records
from app.documents.filters import SelectedDocuments
from app.documents.search import best_distinct
from app.topics.quotes import QuotedMention, best_mentions, quotable
from engine.analysis.quotes import best_windows
from engine.tagging.document_fit import NO_TOPIC
from engine.tagging.offsets import joined
from engine.text.quoting import quoted, shortened
from engine.text.tokens import ENDS

QUOTES, QUOTES_WITHOUT_TOPIC = 3, 6
QUOTE_CHARACTERS = 320
# How far back a quote may go for the start of its sentence.
LEAD_CHARACTERS = 160


@dataclass(frozen=True)
class Quote:
    """`source` is its document's id."""

    text: str
    source: str
    date: datetime | None
    meta: dict[str, Any]

    @classmethod
    def of(cls, text: str, document: Any) -> Self:
        # An id of many digits is more often a ticket's number than a phone's, and masked it would be useless.
        is_contact = "@" in document.id or document.id.startswith("+")
        return cls(text, quoted(document.id) if is_contact else document.id, document.date, document.meta)


def quotes_of(selection: SelectedDocuments, topic: int, count: int = QUOTES) -> list[Quote]:
    """A topic's best mentions."""
    phi = selection.stored.model.warm.ranking.phi[:, topic]
    quotes = [
        Quote.of(_excerpt(each.whole_text, *each.span, _best_place(each, phi)), each.document)
        for each in best_mentions(selection, quotable(selection, topic, count), count)
    ]
    return [quote for quote in quotes if quote.text]


def quotes_without_topic(selection: SelectedDocuments) -> list[Quote]:
    """A random few of the documents that fit no topic, no text twice."""
    stored = selection.stored
    chance = (
        np.random.default_rng(0).random(len(stored.topics)) * selection.allowed * (stored.topics == NO_TOPIC)
    )
    quotes = [
        Quote.of(_excerpt(text := joined(records.content(document)), 0, len(text), 0), document)
        for document in records.documents_at(stored, best_distinct(stored, chance, QUOTES_WITHOUT_TOPIC))
    ]
    return [quote for quote in quotes if quote.text]


def _excerpt(text: str, first: int, last: int, place: int) -> str:
    """The sentences of `text[first:last]` from about this place on, as many as a quote has room for."""
    earliest = max(place - LEAD_CHARACTERS, first)
    sentence_starts = [end.end() for end in ENDS["sentence"].finditer(text, earliest, place)]
    is_inside = earliest > first and not sentence_starts
    start = sentence_starts[-1] if sentence_starts else place if is_inside else first
    if start + QUOTE_CHARACTERS < last:
        ends = ENDS["sentence"].finditer(text, start + QUOTE_CHARACTERS // 2, start + QUOTE_CHARACTERS)
        last = max((end.end() for end in ends), default=min(last, start + 2 * QUOTE_CHARACTERS))
    return "… " * is_inside + shortened(quoted(text, start, last).rstrip(",;"), QUOTE_CHARACTERS)


def _best_place(mention: QuotedMention, phi: np.ndarray) -> int:
    """Where to start quoting a mention: in a long one, at the tokens that belong most to its topic."""
    p, tags = mention.p, mention.tags
    if len(mention.text) <= QUOTE_CHARACTERS or not p.any():
        return mention.span[0]
    # A topic often fills whole pages; the passage to quote is one that uses its main words.
    [(first, _, _)] = best_windows(p * np.sqrt(phi[tags.words]) + p * 1e-6, 1)
    return int(tags.starts[first])
