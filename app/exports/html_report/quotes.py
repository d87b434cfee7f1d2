"""Real text from the documents, short enough to quote."""

import html
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.cache.tagged_corpus import TaggedCorpus
from app.documents import records
from app.documents.filters import SelectedDocuments
from app.documents.search import best_distinct
from engine.analysis.quotes import best_windows, evidence
from engine.model.keywords import largest
from engine.tagging.document_fit import NO_TOPIC
from engine.tagging.offsets import joined
from engine.text.tokens import ENDS

QUOTES, QUOTES_WITHOUT_TOPIC = 3, 6
QUOTE_CHARACTERS = 320
# How far back a quote may go for the start of its sentence.
LEAD_CHARACTERS = 160
# Among this many of a topic's best documents, those that use its main words are quoted.
SHORTLIST = 20
_ENTITY = re.compile(r"&#?\w{1,10};")


@dataclass(frozen=True)
class Quote:
    text: str
    date: datetime | None
    meta: dict[str, Any]


def quotes_by_topic(selection: SelectedDocuments) -> dict[int, list[Quote]]:
    """For each topic, quotes from its best documents, no text twice; for NO_TOPIC, from a random few."""
    stored, weights = selection.stored, evidence(selection.stored.lengths)
    scores = np.zeros(len(weights), np.float32)
    for positions, theta in selection.with_topic.blocks():
        scores[positions] = theta[np.arange(len(theta)), stored.topics[positions]] * weights[positions]
    quotes = {}
    for topic in range(stored.model.warm.topics):
        own = scores * (stored.topics == topic)
        if np.count_nonzero(own) < QUOTES:
            own = _passing_mentions(selection, topic) * weights
        best = best_distinct(stored, _favouring_main_words(stored, own, topic), QUOTES)
        quotes[topic] = _quotes(stored, best, topic)
    chance = np.random.default_rng(0).random(len(weights)) * selection.allowed * (stored.topics == NO_TOPIC)
    quotes[NO_TOPIC] = _quotes(stored, best_distinct(stored, chance, QUOTES_WITHOUT_TOPIC), NO_TOPIC)
    return quotes


def _passing_mentions(selection: SelectedDocuments, topic: int) -> NDArray[np.float32]:
    """The topic's share of each document that gives it at least a sentence's worth of words."""
    stored = selection.stored
    shares = stored.shares(topic) * selection.with_topic.allowed
    return shares * ((shares * stored.lengths >= 10) | (stored.topics == topic))


def _favouring_main_words(stored: TaggedCorpus, scores: NDArray, topic: int) -> NDArray:
    """The scores, with the shortlist on top, weighted by the cosine of each one's set of words and √φ."""
    scores, phi = scores.copy(), stored.model.warm.ranking.phi
    scoring = np.flatnonzero(scores)
    for position in scoring[largest(scores[scoring], SHORTLIST)].tolist():
        words = np.unique(stored.words_at(position))
        cosine = np.sqrt(phi[words, topic]).sum() / np.sqrt(max(len(words), 1))
        scores[position] = 1 + scores[position] * cosine
    return scores


def _quotes(stored: TaggedCorpus, positions: list[int], topic: int) -> list[Quote]:
    quotes = [
        Quote(_excerpt(stored, document, topic), document.date, document.meta)
        for document in records.documents_at(stored, positions)
    ]
    return [quote for quote in quotes if quote.text]


def _excerpt(stored: TaggedCorpus, document: Any, topic: int) -> str:
    """A short document whole; of a long one, the sentences from where it is most about the topic."""
    text, start = joined(records.content(document)), 0
    if len(text) > QUOTE_CHARACTERS and topic != NO_TOPIC:
        start = _best_place(stored, document, topic)
    earliest = max(start - LEAD_CHARACTERS, 0)
    sentence_starts = [end.end() for end in ENDS["sentence"].finditer(text, earliest, start)]
    opening = "… " if earliest and not sentence_starts else ""
    start = sentence_starts[-1] if sentence_starts else start if earliest else 0

    quote = text[start : start + QUOTE_CHARACTERS]
    if start + QUOTE_CHARACTERS < len(text):
        ends = [end.end() for end in ENDS["sentence"].finditer(quote, QUOTE_CHARACTERS // 2)]
        quote = quote[: ends[-1]] if ends else quote[:-30] + quote[-30:].rsplit(" ", 1)[0] + " …"
    return opening + " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), quote).split())


def _best_place(stored: TaggedCorpus, document: Any, topic: int) -> int:
    """Where in the text the run of tokens starts that belongs most to the topic."""
    tagged = records.placed_tags(stored, [document])
    p = (tagged.p * (tagged.topics == topic)).sum(1)
    if not p.any():
        return 0
    # A topic often fills whole pages; the passage to quote is one that uses its main words.
    phi = stored.model.warm.ranking.phi[tagged.words, topic]
    [(first, _, _)] = best_windows(p * np.sqrt(phi) + p * 1e-6, 1)
    return int(tagged.starts[first])
