"""Choosing stored documents by topic, sentiment, date, metadata and words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from fastapi import Depends, Query
from numpy.typing import NDArray
from pydantic import Field

from app.cache.metadata import document_dates, find_column, profile
from app.cache.tagged_corpus import RequestedCorpus, TaggedCorpus
from app.documents.exact_search import documents_containing, unquoted
from app.http.schemas import NoTopicReason, NoTopicReasons
from engine.analysis.search import holds
from engine.sentiment.scores import signs
from engine.tagging.document_fit import NO_TOPIC
from engine.tagging.mentions import SIGN_OF, MentionedTopics, Sentiment
from store.problems import Problem
from store.tables.corpora import CorpusRow

Phrase = Annotated[str, Field(max_length=200, pattern=r"[^\s\x00-\x1f]")]


@dataclass(frozen=True)
class SelectedDocuments:
    """The documents of a tagged corpus that pass a request's filters, which `filters` puts in words."""

    stored: TaggedCorpus
    allowed: NDArray[np.bool_]
    filters: tuple[str, ...] = ()
    # Where mentions are listed or quoted, only those of this topic and this sentiment are.
    topic: int | None = None
    sentiment: Sentiment | None = None
    # What an excerpt marks: phrases as they were typed, and any form of these words of the vocabulary.
    phrases: tuple[str, ...] = ()
    words: tuple[int, ...] = ()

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
        return NoTopicReasons(**{why: np.count_nonzero(flags) for why, flags in self.without_topic().items()})

    def without_topic(self) -> dict[NoTopicReason, NDArray[np.bool_]]:
        """Marks those that fit no topic, by reason."""
        without = self.allowed & (self.stored.topics == NO_TOPIC)
        no_answer = without & self.stored.unanswered()
        unlike = without & ~no_answer & self.stored.has_theta() if without.any() else without
        return {
            "no_answer": no_answer,
            "no_words": without & ~no_answer & ~unlike,
            "unlike_every_topic": unlike,
        }

    def marking(self, phrases: Iterable[str], words: Iterable[int]) -> Self:
        """The same documents, with more to mark in their excerpts."""
        return replace(self, phrases=(*self.phrases, *phrases), words=(*self.words, *words))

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
    no_topic_reason: Annotated[
        NoTopicReason | None, Query(description="Only documents that fit no topic for this reason.")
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
            max_length=100,
            description="`field=value`. Repeat it for more fields, or for a choice of values. "
            "A number or a date may be a range: `1..3`, `10..<20`, `..5` or `2024-01-01..`.",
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
    if no_topic_reason:
        described = f"no topic ({no_topic_reason.replace('_', ' ')})"
        selection = selection.where(selection.without_topic()[no_topic_reason], described)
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
    pairs = [_field_and_value(stored.corpus, pair) for pair in meta]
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


def _field_and_value(corpus: CorpusRow, pair: str) -> tuple[str, str]:
    """A field's own name may hold `=`, so the longest name that fits is meant."""
    names = profile(corpus).fields if pair.count("=") > 1 else ()
    fitting = (name for name in names if pair.startswith(f"{name}="))
    field = max(fitting, key=len, default=pair.partition("=")[0])
    return field, pair[len(field) + 1 :]


def _with_value(selection: SelectedDocuments, field: str, wanted: list[str]) -> SelectedDocuments:
    has_value = find_column(selection.stored.corpus, field).is_one_of(wanted)
    return selection.where(has_value, f"{field} is {' or '.join(wanted)}")


def _containing(selection: SelectedDocuments, phrase: str) -> SelectedDocuments:
    """A word of the vocabulary is found in its other forms too."""
    stored, phrase = selection.stored, unquoted(phrase)
    found = documents_containing(stored.corpus, phrase)
    # In "not working", the vocabulary would pass over the first word.
    word = stored.model.warm.vocabulary.index(phrase) if len(phrase.split()) == 1 else None
    if word is not None:
        found |= np.concatenate([holds(run, word) for run in stored.known_words()])
    return selection.where(found, f"containing “{phrase}”").marking([phrase], [] if word is None else [word])


Selected = Annotated[SelectedDocuments, Depends(_select)]
