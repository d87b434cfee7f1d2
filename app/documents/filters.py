"""Choosing stored documents by topic, sentiment, date, metadata and words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice, pairwise
from typing import Annotated, Any, Literal, Self
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from fastapi import Depends, Query
from numpy.typing import NDArray
from pydantic import Field

from app.cache.metadata import by_piece, document_dates, find_column
from app.cache.tagged_corpus import RequestedCorpus, TaggedCorpus
from app.http.schemas import NoTopicReasons
from engine.analysis.search import holds
from engine.sentiment.scores import signs
from engine.tagging.document_fit import NO_TOPIC
from engine.tagging.mentions import SIGN_OF, MentionedTopics, Sentiment
from engine.tagging.offsets import joined
from store.documents import batch_size, texts
from store.problems import Problem
from store.tables.corpora import CorpusRow

Phrase = Annotated[str, Field(max_length=200, pattern=r"[^\s\x00-\x1f]")]
# These are RE2's patterns, which Arrow matches in time that is linear in the text.
_BORDER = r"[^\pL\pM\pN]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
_START, _END = f"(?:^|{_BORDER})", f"(?:$|{_BORDER})"
_GAP = r"[\s\pZ\pP]+"
_SPACED_LETTER = regex.compile(
    r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{scx=Katakana}\p{Hangul}\p{Line_Break=SA}]]", regex.VERSION1
)


@dataclass(frozen=True)
class SelectedDocuments:
    """The documents of a tagged corpus that pass a request's filters, which `filters` puts in words."""

    stored: TaggedCorpus
    allowed: NDArray[np.bool_]
    filters: tuple[str, ...] = ()
    # Where mentions are listed or quoted, only those of this topic and this sentiment are.
    topic: int | None = None
    sentiment: Sentiment | None = None

    @classmethod
    def everything(cls, stored: TaggedCorpus) -> Self:
        return cls(stored, np.ones(len(stored.lengths), bool))

    def where(self, condition: NDArray[np.bool_], *described: str) -> Self:
        """Those that also meet a condition on all of the corpus's documents."""
        return replace(self, allowed=self.allowed & condition, filters=self.filters + described)

    @property
    def positions(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.allowed)

    @property
    def with_topic(self) -> Self:
        """Those that fit a topic."""
        return self.where(self.stored.topics != NO_TOPIC)

    @property
    def no_topic_reasons(self) -> NoTopicReasons:
        """Why the others fit none."""
        without = self.allowed & (self.stored.topics == NO_TOPIC)
        unlike = np.count_nonzero(without & self.stored.has_theta()) if without.any() else 0
        no_answer = np.count_nonzero(without & self.stored.unanswered())
        no_words = np.count_nonzero(without) - unlike - no_answer
        return NoTopicReasons(no_answer=no_answer, no_words=no_words, unlike_every_topic=unlike)

    @property
    def mentioned(self) -> MentionedTopics:
        """The topics that each of them mentions."""
        mentioned = self.stored.mentioned
        return mentioned if self.allowed.all() else mentioned.only(self.allowed[mentioned.documents])

    @property
    def has_mention(self) -> NDArray[np.bool_]:
        """Marks those of all the corpus's mentions that are selected."""
        mentions = self.stored.all_mentions
        selected = self.allowed[mentions["document"]]
        if self.topic is not None:
            selected &= mentions["topic"] == self.topic
        if self.sentiment:
            selected &= signs(mentions["sentiment"]) == SIGN_OF[self.sentiment]
        return selected

    def mentioning(self, topic: int | None, sentiment: Sentiment | None) -> Self:
        """Those with a mention of this topic that has this sentiment. Either may be left open."""
        model = self.stored.model
        if sentiment and not model.warm.model.sentiment:
            raise Problem(422, 'This model reads no sentiment. Train one with `"sentiment": true`.')
        mentioned, found = self.stored.mentioned.saying(sentiment), np.zeros_like(self.allowed)
        found[mentioned.documents if topic is None else mentioned.documents[mentioned.topics == topic]] = True
        kind = f"a {sentiment} mention" if sentiment else "a mention"
        described = kind if topic is None else f"{kind} of topic “{model.labels[topic]}”"
        return replace(self.where(found, described), topic=topic, sentiment=sentiment)

    def blocks(self) -> Iterator[tuple[NDArray[np.intp], NDArray[np.float32]]]:
        """Their positions and their θ, a block at a time."""
        for run, (first, last) in enumerate(pairwise(self.stored.firsts.tolist())):
            if (kept := self.allowed[first:last]).any():
                theta = self.stored.run_theta(run)
                yield first + np.flatnonzero(kept), theta if kept.all() else theta[kept]


def _select(
    stored: RequestedCorpus,
    topic: Annotated[
        Annotated[int, Field(ge=0)] | Literal["none"] | None,
        Query(description="Only documents whose largest topic this is; `none` for those that fit no topic."),
    ] = None,
    min_share: Annotated[
        float | None,
        Query(gt=0, le=1, description="With `topic`: instead, all where it has at least this share."),
    ] = None,
    mentions: Annotated[
        int | None, Query(ge=0, description="Only documents that mention this topic, large or small.")
    ] = None,
    sentiment: Annotated[
        Sentiment | None,
        Query(description="Only documents with such a mention: of the topic `mentions`, or else of any."),
    ] = None,
    date_from: Annotated[date | None, Query(description="Only documents of this day or later.")] = None,
    date_to: Annotated[date | None, Query(description="Only documents of this day or earlier.")] = None,
    meta: Annotated[
        list[Annotated[str, Field(pattern="=")]],
        Query(
            max_length=100, description="`field=value`. Repeat it for more fields, or for a choice of values."
        ),
    ] = [],  # noqa: B006
    contains: Annotated[
        list[Phrase],
        Query(
            max_length=5,
            description="A word or phrase of the text, in any case; a final `*` stands for any ending. "
            "Repeat it to ask for several.",
        ),
    ] = [],  # noqa: B006
) -> SelectedDocuments:
    selection = SelectedDocuments.everything(stored)
    if min_share is not None and not isinstance(topic, int):
        raise Problem(422, "`min_share` is the share of a topic. Name one with `topic`.")
    if topic == "none":
        selection = selection.where(stored.topics == NO_TOPIC, "no topic")
    elif topic is not None:
        selection = _in_topic(selection, stored.model.topic(topic), min_share)
    if mentions is not None or sentiment:
        selection = selection.mentioning(
            None if mentions is None else stored.model.topic(mentions), sentiment
        )
    if date_from:
        selection = selection.where(
            document_dates(stored.corpus) >= np.datetime64(date_from), f"from {date_from}"
        )
    if date_to:
        selection = selection.where(
            document_dates(stored.corpus) <= np.datetime64(date_to), f"until {date_to}"
        )
    pairs = [pair.split("=", 1) for pair in meta]
    for field in dict(pairs):
        selection = _with_value(selection, field, [value for name, value in pairs if name == field])
    for phrase in contains:
        selection = _containing(selection, phrase)
    return selection


def _in_topic(selection: SelectedDocuments, topic: int, min_share: float | None) -> SelectedDocuments:
    stored = selection.stored
    name = f"topic “{stored.model.labels[topic]}”"
    if min_share is None:
        return selection.where(stored.topics == topic, name)
    enough = stored.shares(topic) >= min_share
    return selection.with_topic.where(enough, f"at least {min_share:.0%} of {name}")


def _with_value(selection: SelectedDocuments, field: str, wanted: list[str]) -> SelectedDocuments:
    has_value = find_column(selection.stored.corpus, field).is_one_of(wanted)
    return selection.where(has_value, f"{field} is {' or '.join(wanted)}")


def _containing(selection: SelectedDocuments, phrase: str) -> SelectedDocuments:
    """A word of the vocabulary is found in its other forms too."""
    stored = selection.stored
    found = documents_containing(stored.corpus, phrase)
    if (word := stored.model.warm.vocabulary.index(phrase)) is not None:
        found |= np.concatenate([holds(run, word) for run in stored.known_words()])
    return selection.where(found, f"containing “{phrase}”")


Selected = Annotated[SelectedDocuments, Depends(_select)]


def documents_containing(corpus: CorpusRow, phrase: str) -> NDArray[np.bool_]:
    """Whether each document has the phrase's words in a row, in any case. A final * stands for any ending."""
    pattern = _pattern(phrase)

    def load(positions: range) -> dict[str, Any]:
        unread, found = map(joined, texts(corpus, positions)), [np.empty(0, bool)]
        while batch := list(islice(unread, batch_size(corpus))):
            matches = pc.match_substring_regex(pa.array(batch, pa.large_string()), pattern, ignore_case=True)
            found.append(matches.to_numpy(zero_copy_only=False))
        return {"found": np.concatenate(found)}

    return np.concatenate([each["found"] for each in by_piece(corpus, ("phrase", pattern), load)])


def _pattern(phrase: str) -> str:
    """A word must stand whole, except in the scripts that write no spaces round it."""
    phrase = phrase.strip()
    stem = phrase.removesuffix("*").strip() or phrase
    spellings = sorted({normalize(form, stem) for form in ("NFC", "NFD")})
    words = "|".join(_GAP.join(map(re.escape, spelling.split())) for spelling in spellings)
    start = _START if _SPACED_LETTER.match(phrase[0]) else ""
    end = _END if _SPACED_LETTER.match(phrase[-1]) else ""
    return start + "(?:" + re.sub("['’]", "['’]", words) + ")" + end
