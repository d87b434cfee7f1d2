"""Tagged documents as JSON, in pieces. `schemas` describes the same shapes for OpenAPI."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress, islice, pairwise, repeat
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from app.http.responses import dumps, separated, with_list
from app.tagging.inference import DocumentTopics, TaggedTokens
from app.tagging.schemas import TagOptions
from engine.tagging.document_fit import NO_TOPIC
from engine.tagging.offsets import in_utf16
from engine.text import Text

DECIMALS = 7
# Long answers are written a batch at a time, so that they hold neither the interpreter nor much memory.
BATCH_VALUES = 1 << 13


class TopicJson(msgspec.Struct, gc=False):
    """One of a token's topics, with its p(t|i)."""

    topic: int
    p: float


class TokenJson(msgspec.Struct, gc=False, omit_defaults=True):
    """A token in the `tokens` layout. Fields that have their defaults are left out."""

    text: str
    start: int
    end: int
    word: str | None
    topics: tuple[TopicJson, ...]
    context: list[float] | msgspec.UnsetType | None = msgspec.UNSET
    phrase: str | None = None


def document_fields(ids: Iterable[Any], documents: DocumentTopics) -> Iterator[dict[str, Any]]:
    """The fields that each document's result starts with."""
    theta, known_tokens, fits, topics, mentions, unanswered = documents
    has_theta = (theta.sum(1) > 0).tolist()
    columns = theta, has_theta, known_tokens.tolist(), fits, topics.tolist(), mentions, unanswered.tolist()
    for id, shares, has_shares, known, fit, topic, own_mentions, declines in zip(ids, *columns, strict=True):
        reason = "no_answer" if declines else "unlike_every_topic" if has_shares else "no_words"
        yield {
            "id": id,
            "theta": shares if has_shares else None,
            "known_tokens": known,
            "fit": fit,
            "topic": None if topic == NO_TOPIC else topic,
            "no_topic_reason": reason if topic == NO_TOPIC else None,
            "mentions": [
                {"start": start, "end": end, "topic": about, "sentiment": sentiment_json(sentiment)}
                for _, start, end, about, _, sentiment, _ in own_mentions.tolist()
            ],
        }


def sentiment_json(sentiment: float) -> float | None:
    return None if math.isnan(sentiment) else round(sentiment, DECIMALS)


def with_tags(
    fields: Iterable[dict[str, Any]],
    tagged: TaggedTokens,
    texts: list[Text],
    vocabulary: NDArray[np.object_],
    options: TagOptions,
) -> Iterator[Iterable[bytes]]:
    """Each document's fields and tags, as the options lay them out. They must be read in order."""
    if options.offsets == "utf16":
        tagged = replace(tagged, tokens=in_utf16(tagged.tokens, texts))
    layout = as_tokens if options.layout == "tokens" else as_columns
    yield from layout(fields, tagged, vocabulary)


def as_columns(
    fields: Iterable[dict[str, Any]], tagged: TaggedTokens, vocabulary: NDArray[np.object_]
) -> Iterator[Iterable[bytes]]:
    """Each document's fields and its `columns`: arrays with an entry for each known token."""
    tokens, known = tagged.tokens, tagged.tokens.words >= 0
    columns: dict[str, Any] = {
        "start": tokens.starts[known],
        "end": tokens.ends[known],
        "topics": tagged.topics,
        "p": tagged.p,
        "word": vocabulary[tokens.corpus.words].tolist(),
        "phrase": list(compress(tokens.phrases, known.tolist())),
    }
    if tagged.context is not None:
        columns["context"] = tagged.context
    for own, (first, last) in zip(fields, pairwise(tokens.corpus.offsets.tolist()), strict=True):
        yield [dumps(own | {"columns": {name: column[first:last] for name, column in columns.items()}})]


def as_tokens(
    fields: Iterable[dict[str, Any]], tagged: TaggedTokens, vocabulary: NDArray[np.object_]
) -> Iterator[Iterable[bytes]]:
    """Each document's fields and its `tokens`. The documents must be read in order."""
    values_a_token = tagged.topics.shape[1] + (0 if tagged.context is None else tagged.context.shape[1])
    batch_size = max(BATCH_VALUES // values_a_token, 1)
    tokens = chain.from_iterable(_token_batches(tagged, vocabulary, batch_size))
    for own, (first, last) in zip(fields, pairwise(tagged.tokens.offsets.tolist()), strict=True):
        yield with_list(own, "tokens", separated(_list_items(islice(tokens, last - first), batch_size)))


def _token_batches(
    tagged: TaggedTokens, vocabulary: NDArray[np.object_], size: int
) -> Iterator[Iterator[TokenJson]]:
    """All documents' tokens, in batches that take no notice of where a document ends."""
    tokens, rows = tagged.tokens, slice(0, 0)
    for first in range(0, len(tokens.forms), size):
        batch = slice(first, first + size)
        is_known = (tokens.words[batch] >= 0).tolist()
        rows = slice(rows.stop, rows.stop + sum(is_known))
        topics = map(TopicJson, tagged.topics[rows].ravel().tolist(), _rounded(tagged.p[rows].ravel()))
        topics_by_token = zip(*[topics] * tagged.topics.shape[1], strict=True)
        contexts: Iterable[Any] = repeat(msgspec.UNSET)
        if tagged.context is not None:
            contexts = _for_every_token(_rounded(tagged.context[rows]), is_known, None)
        yield map(
            TokenJson,
            tokens.forms[batch],
            tokens.starts[batch].tolist(),
            tokens.ends[batch].tolist(),
            _for_every_token(vocabulary[tokens.corpus.words[rows]].tolist(), is_known, None),
            _for_every_token(topics_by_token, is_known, ()),
            contexts,
            tokens.phrases[batch],
        )


def _for_every_token(of_known: Iterable[Any], is_known: list[bool], of_unknown: Any) -> list[Any]:
    """The values of the known tokens in their places among all tokens."""
    values = iter(of_known)
    return [next(values) if known else of_unknown for known in is_known]


def _list_items(tokens: Iterator[TokenJson], batch_size: int) -> Iterator[list[bytes]]:
    """The JSON of each batch of the tokens, without a list's brackets."""
    while batch := list(islice(tokens, batch_size)):
        yield [msgspec.json.encode(batch)[1:-1]]


def _rounded(values: NDArray[np.floating]) -> list[Any]:
    return (np.rint(values * np.float64(10**DECIMALS)) / 10**DECIMALS).tolist()
