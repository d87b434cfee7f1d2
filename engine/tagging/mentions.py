"""What each document speaks of. A mention is a stretch of its text on one topic, with its sentiment.

Where topics were found from clauses, each clause that fits a topic mentions it. Otherwise a document is one
mention of its topic, unless a long run of its tokens has another.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.em.tagger import QUICK_TOP, Tags
from engine.means import Floats, Integers
from engine.model.topic_model import TopicModel
from engine.sentiment.scores import overall, signs
from engine.tagging.document_fit import NO_TOPIC, DocumentFits, judge_documents
from engine.tagging.stretches import Stretches, tag_sums
from engine.text.packed_offsets import starts_of

# `start` and `end` count code points. `sentiment` is NaN where it is not read. `tokens` are the known ones,
# and `clarity` is its fit times the mean p(t|i) of its topic.
MENTION = np.dtype(
    [
        *((name, np.int32) for name in ("document", "start", "end", "topic", "tokens")),
        *((name, np.float32) for name in ("sentiment", "clarity")),
    ]
)
Mentions = np.ndarray
"""An array of MENTION, by document and then by place."""
UNKNOWN_END = np.iinfo(np.int32).max

Sentiment = Literal["positive", "negative", "neutral"]
SIGN_OF: dict[Sentiment, int] = {"positive": 1, "negative": -1, "neutral": 0}

# In a document that should have one subject, so many known tokens in a row show another.
LONG_RUN = 20
# The clauses whose Σ p(t|i) are held at once have at most so many values.
VALUES_AT_ONCE = 1 << 21


class Subjects(NamedTuple):
    """What some documents are about. A document has a topic exactly if it has a mention."""

    fits: DocumentFits
    mentions: Mentions


class MentionedTopics(NamedTuple):
    """Each pair of a document and a topic that it mentions, by document, and what it says of the topic.

    A document may say several things of one topic.
    """

    documents: NDArray[np.int32]
    topics: NDArray[np.int32]
    positive: NDArray[np.bool_]
    negative: NDArray[np.bool_]
    neutral: NDArray[np.bool_]

    @classmethod
    def of(cls, mentions: Mentions) -> Self:
        keys = mentions["document"].astype(np.int64) << 32 | mentions["topic"]
        _, firsts, pairs = np.unique(keys, return_index=True, return_inverse=True)
        sides = signs(mentions["sentiment"])
        said = (np.bincount(pairs, sides == sign, len(firsts)) > 0 for sign in SIGN_OF.values())
        return cls(mentions["document"][firsts], mentions["topic"][firsts], *said)

    @classmethod
    def of_runs(cls, by_run: Iterable[Mentions]) -> Self:
        """Like `of`, which for a whole corpus would take many times the memory of its result."""
        return cls._make(map(np.concatenate, zip(*map(cls.of, by_run), strict=True)))

    def only(self, pairs: NDArray[np.bool_] | slice) -> Self:
        return type(self)._make(column[pairs] for column in self)

    def saying(self, sentiment: Sentiment | None) -> Self:
        """The pairs in which the document says something of this kind, or of any."""
        return self.only(getattr(self, sentiment)) if sentiment else self

    def counts(self, topics: int) -> NDArray[np.int64]:
        """The number of documents for each of so many topics."""
        return np.bincount(self.topics, minlength=topics)


def find_subjects(model: TopicModel, corpus: Corpus, tags: Tags) -> Subjects:
    """`tags` must have at least each token's `QUICK_TOP` best topics, and only those count."""
    tags = tags._replace(topics=tags.topics[:, :QUICK_TOP], p=tags.p[:, :QUICK_TOP])
    if corpus.clause_spans is not None and len(corpus):
        return _of_clauses(model, corpus, tags)
    fits = judge_documents(model, corpus, tags.mean)
    mentions = whole_documents(fits, corpus, tags.mean)
    if len(parts := _parts_of_long_documents(corpus, tags, fits)):
        mentions = np.concatenate([mentions[~np.isin(mentions["document"], parts["document"])], parts])
        mentions = mentions[np.argsort(mentions["document"], kind="stable")]
    if corpus.margins is not None and corpus.characters is not None:
        before, after = corpus.margins[mentions["document"]].T
        mentions["start"] = np.maximum(mentions["start"], before)
        mentions["end"] = np.minimum(mentions["end"], corpus.characters[mentions["document"]] - after)
    return Subjects(fits, mentions)


def whole_documents(fits: DocumentFits, corpus: Corpus, theta: Floats) -> Mentions:
    """One mention for each document that has a topic. Without the texts' lengths, their ends are unknown."""
    documents = np.flatnonzero(fits.topics != NO_TOPIC)
    mentions, topics = np.zeros(len(documents), MENTION), fits.topics[documents]
    mentions["document"], mentions["topic"], mentions["tokens"] = documents, topics, corpus.lengths[documents]
    mentions["end"] = UNKNOWN_END if corpus.characters is None else corpus.characters[documents]
    mentions["sentiment"] = np.nan if corpus.sentiments is None else corpus.sentiments[documents]
    mentions["clarity"] = fits.fit[documents] * theta[documents, topics]
    return mentions


def of_documents(mentions: Mentions, documents: Sequence[int]) -> list[Mentions]:
    """The mentions of each of these documents."""
    firsts, ends = (
        mentions["document"].searchsorted(np.add.outer([0, 1], documents).astype(np.int32)).tolist()
    )
    return [mentions[first:end] for first, end in zip(firsts, ends, strict=True)]


def documents_by_topic(mentions: Mentions, topics: int) -> NDArray[np.int64]:
    """How many documents mention each of so many topics."""
    return MentionedTopics.of(mentions).counts(topics)


def _parts_of_long_documents(corpus: Corpus, tags: Tags, fits: DocumentFits) -> Mentions:
    """The mentions of the documents that have their own topic in one stretch, and another in another."""
    if corpus.places is None or corpus.characters is None or corpus.lengths.max(initial=0) < 2 * LONG_RUN:
        return np.zeros(0, MENTION)
    runs = np.union1d(corpus.offsets, 1 + np.flatnonzero(np.diff(tags.topics[:, 0])))
    long_runs = runs[:-1][np.diff(runs) >= LONG_RUN]
    owners = _documents_of(corpus, long_runs)
    digressing = owners[tags.topics[long_runs, 0] != fits.topics[owners]]
    cuts = long_runs[np.isin(owners, digressing) & (long_runs - corpus.offsets[owners] >= LONG_RUN)]
    if not len(cuts):
        return np.zeros(0, MENTION)
    edges = np.union1d(corpus.offsets, cuts)
    pieces = Stretches.of(edges, tag_sums(tags, edges))
    stretches, _ = pieces.joined(apart=np.isin(edges[1:-1], corpus.offsets))
    documents = _documents_of(corpus, stretches.edges[:-1])
    mentions = _mentions_of(stretches, documents, fits.fit[documents], corpus)
    opens, starts = np.diff(documents, prepend=-1) > 0, starts_of(corpus.places[stretches.edges[:-1]])
    mentions["start"] = np.where(opens, 0, starts)
    mentions["end"] = np.where(np.roll(opens, -1), corpus.characters[documents], np.roll(starts, -1))
    with_own = documents[stretches.topics == fits.topics[documents]]
    return mentions[np.isin(documents, with_own) & np.isin(documents, documents[~opens])]


def _of_clauses(model: TopicModel, corpus: Corpus, tags: Tags) -> Subjects:
    """A document's fit is that of its best clause, and its topic the largest subject that it mentions."""
    assert corpus.clause_spans is not None
    clauses, documents = corpus.units()
    pieces, clause_fits = _judged_clauses(model, clauses, tags, tags.mean[documents[clauses.lengths == 0]])
    apart = np.diff(documents) > 0
    if corpus.clause_sentiments is not None and len(corpus.words):
        apart |= np.diff(signs(corpus.clause_sentiments.take(clauses.offsets[:-1], mode="clip"))) != 0
    stretches, firsts = pieces.joined(apart)
    best_fit = np.maximum.reduceat(clause_fits.fit, firsts)
    mentions = _mentions_of(stretches, documents[firsts], best_fit, corpus)
    has_tokens = mentions["tokens"] > 0
    mentions["start"][has_tokens] = corpus.clause_spans[stretches.edges[:-1][has_tokens], 0]
    mentions["end"][has_tokens] = corpus.clause_spans[stretches.edges[1:][has_tokens] - 1, 1]
    mentions = mentions[mentions["topic"] != NO_TOPIC]

    mentioned = np.zeros_like(tags.mean, bool)
    mentioned[mentions["document"], mentions["topic"]] = True
    shares = tags.mean * (np.arange(tags.mean.shape[1]) != model.general)
    topics = np.where(mentioned.any(1), np.where(mentioned, shares, -1).argmax(1), NO_TOPIC)
    first_clauses = np.flatnonzero(np.diff(documents, prepend=-1))
    fit, has_theta = np.maximum.reduceat(clause_fits.fit, first_clauses), clause_fits.has_theta[first_clauses]
    return Subjects(DocumentFits(fit, topics.astype(np.int32), has_theta), mentions)


def _judged_clauses(
    model: TopicModel, clauses: Corpus, tags: Tags, theta_of_empty: Floats
) -> tuple[Stretches, DocumentFits]:
    """Each clause with its topic or NO_TOPIC. One with no token is a whole document, and has that one's θ."""
    weights, fits, done, empties = [], [], 0, 0
    for part in clauses.batches(len(clauses.words), VALUES_AT_ONCE // tags.mean.shape[1]):
        sums = tag_sums(tags, clauses.offsets[done : done + len(part) + 1])
        theta, is_empty = sums / np.maximum(part.lengths, 1)[:, None], part.lengths == 0
        theta[is_empty] = theta_of_empty[empties : empties + is_empty.sum()]
        weights.append(sums.max(1))
        fits.append(judge_documents(model, part, theta))
        done, empties = done + len(part), empties + is_empty.sum()
    judged = DocumentFits(*map(np.concatenate, zip(*fits, strict=True)))
    return Stretches(clauses.offsets, judged.topics, np.concatenate(weights)), judged


def _mentions_of(stretches: Stretches, documents: Integers, fit: Floats, corpus: Corpus) -> Mentions:
    """A mention for each stretch, which still spans its whole document."""
    mentions, tokens = np.zeros(len(documents), MENTION), np.diff(stretches.edges)
    mentions["document"], mentions["topic"], mentions["tokens"] = documents, stretches.topics, tokens
    mentions["clarity"] = fit * stretches.confidence
    mentions["end"] = 0 if corpus.characters is None else corpus.characters[documents]
    mentions["sentiment"] = np.nan if corpus.sentiments is None else corpus.sentiments[documents]
    if corpus.clause_sentiments is not None:
        mentions["sentiment"][tokens > 0] = overall(
            corpus.clause_sentiments, stretches.edges[:-1][tokens > 0]
        )
    return mentions


def _documents_of(corpus: Corpus, tokens: Integers) -> Integers:
    return corpus.offsets.searchsorted(tokens, "right") - 1
