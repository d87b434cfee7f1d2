"""Real text from the documents, short enough to quote."""

import html
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from app.documents import records
from app.documents.filters import SelectedDocuments
from app.documents.search import best_distinct
from app.topics.quotes import QuotedMention, best_mentions, quotable
from engine.analysis.quotes import best_windows
from engine.tagging.document_fit import NO_TOPIC
from engine.tagging.offsets import joined
from engine.text.tokens import ENDS

QUOTES, QUOTES_WITHOUT_TOPIC = 3, 6
QUOTE_CHARACTERS = 320
# How far back a quote may go for the start of its sentence.
LEAD_CHARACTERS = 160
_ENTITY = re.compile(r"&#?\w{1,10};")


@dataclass(frozen=True)
class Quote:
    text: str
    date: datetime | None
    meta: dict[str, Any]


def quotes_of(selection: SelectedDocuments, topic: int, count: int = QUOTES) -> list[Quote]:
    """A topic's best mentions."""
    phi = selection.stored.model.warm.ranking.phi[:, topic]
    quotes = [
        Quote(_excerpt(each.text, _best_place(each, phi)), each.document.date, each.document.meta)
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
        Quote(_excerpt(joined(records.content(document)), 0), document.date, document.meta)
        for document in records.documents_at(stored, best_distinct(stored, chance, QUOTES_WITHOUT_TOPIC))
    ]
    return [quote for quote in quotes if quote.text]


def _excerpt(text: str, start: int) -> str:
    """The sentences from about this place on, as many as a quote has room for."""
    earliest = max(start - LEAD_CHARACTERS, 0)
    sentence_starts = [end.end() for end in ENDS["sentence"].finditer(text, earliest, start)]
    opening = "… " if earliest and not sentence_starts else ""
    start = sentence_starts[-1] if sentence_starts else start if earliest else 0

    quote = text[start : start + QUOTE_CHARACTERS]
    if start + QUOTE_CHARACTERS < len(text):
        ends = [end.end() for end in ENDS["sentence"].finditer(quote, QUOTE_CHARACTERS // 2)]
        quote = quote[: ends[-1]] if ends else quote[:-30] + quote[-30:].rsplit(" ", 1)[0] + " …"
    return opening + " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), quote).split())


def _best_place(quoted: QuotedMention, phi: np.ndarray) -> int:
    """Where to start quoting a mention: in a long one, at the tokens that belong most to its topic."""
    p, tags = quoted.p, quoted.tags
    if len(quoted.text) <= QUOTE_CHARACTERS or not p.any():
        return 0
    # A topic often fills whole pages; the passage to quote is one that uses its main words.
    [(first, _, _)] = best_windows(p * np.sqrt(phi[tags.words]) + p * 1e-6, 1)
    return int(tags.starts[first]) - quoted.span[0]
