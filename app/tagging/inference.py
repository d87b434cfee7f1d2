"""Running a model on the text of a request, without holding up other requests."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import anyio
import numpy as np
from fastapi import Response

from app.cache.served_models import ServedModel, WarmModel
from app.http.responses import JSON, streamed
from app.tagging.batches import Work, in_batch
from app.tagging.schemas import Documents, TagOptions
from app.tagging.token_json import TaggedTokens, as_columns, as_tokens
from engine.corpus.arrays import Corpus
from engine.em.tagger import Tags
from engine.means import Floats, Integers
from engine.tagging.document_fit import NO_TOPIC, judge_documents
from engine.tagging.offsets import in_utf16, joined
from engine.tagging.stored_tags import STORED_TOPICS
from engine.text import Text, Tokens
from store.problems import Problem

MAX_CHARACTERS, MAX_ENCODED_CHARACTERS = 10_000_000, 1_000_000
MAX_VALUES = 20_000_000
# Up to here, a request takes a few milliseconds, of which a change of thread would be a good part.
QUICK_CHARACTERS = 20_000
LONG_CHARACTERS = 1_000_000
# An encoder takes about this many times as long for a character.
ENCODER_COST = 100

# The longest requests queue among themselves, so that they take neither all threads nor all memory.
_LONG = anyio.CapacityLimiter(2)


async def answer(
    model: ServedModel, request: Documents, work: Work, quick_options: Hashable = None
) -> Response:
    """The JSON that `work` gives for this request.

    With `quick_options`, a short request runs without a thread, together with others that have the same.
    """
    encoded, characters = model.warm.has_encoder, sum(len(joined(each.content)) for each in request.documents)
    cost = characters * (ENCODER_COST if encoded else 1) + 100 * len(request.documents)
    if quick_options and cost <= QUICK_CHARACTERS and model.warm.compile().done():
        # An encoder would compile for a batch's size, and meanwhile hold up every request.
        key = id(request) if encoded else (id(model), quick_options)
        return Response(await in_batch(key, work, request, cost), media_type=JSON)
    check_length(characters, encoded)
    [pieces] = await anyio.to_thread.run_sync(
        work, [request], limiter=_LONG if cost > LONG_CHARACTERS else None
    )
    return streamed(pieces)


def check_length(characters: int, encoded: bool) -> None:
    limit, kind = (MAX_ENCODED_CHARACTERS, " to a model with an encoder") if encoded else (MAX_CHARACTERS, "")
    if characters > limit:
        raise Problem(
            413, f"A request{kind} may hold {limit:,} characters. Send fewer, or tag them as a corpus."
        )


def top_count(warm: WarmModel, options: TagOptions) -> int:
    """How many topics each token gets."""
    return warm.topics if options.top == "all" else min(options.top, warm.topics)


def is_plain(warm: WarmModel, options: TagOptions) -> bool:
    """Whether a token's few best topics are all that is asked for."""
    return top_count(warm, options) <= STORED_TOPICS and not options.context


def run(warm: WarmModel, tokens: Tokens, options: TagOptions) -> tuple[TaggedTokens, Tags]:
    """The tags of the tokens, as they are written and as they were found."""
    top, corpus = top_count(warm, options), tokens.corpus
    values = len(corpus.words) * (top + options.context * warm.topics)
    if values > MAX_VALUES:
        raise Problem(
            413,
            f"The answer would hold {values:,} probabilities, and the limit is {MAX_VALUES:,}. "
            "Send less text, lower `top` or leave out `context`.",
        )
    tags = warm.tagger.tag(corpus, top, geometric=options.method == "geometric")
    tagged = TaggedTokens(tokens, tags.topics, tags.p)
    if options.context and len(corpus.words):
        tagged = replace(
            tagged, context=np.concatenate([theta for *_, theta in warm.tagger.distributions(corpus)])
        )
    return tagged, tags


def judged_fields(
    warm: WarmModel, ids: Iterable[Any], corpus: Corpus, tags: Tags, method: str
) -> Iterator[dict[str, Any]]:
    """`result_fields` of documents that have just been tagged."""
    fits = judge_documents(warm.model, corpus, tags.mean)
    return result_fields(
        ids, getattr(tags, method) * fits.has_theta[:, None], corpus.lengths, fits.fit, fits.topics
    )


def result_fields(
    ids: Iterable[Any], theta: Floats, lengths: Integers, fit: Floats, topics: Integers
) -> Iterator[dict[str, Any]]:
    """The fields that every document's result starts with. A θ of zeros stands for none."""
    rows = zip(
        ids, theta, np.any(theta, axis=1).tolist(), lengths.tolist(), fit, topics.tolist(), strict=True
    )
    for id, shares, has_theta, length, own_fit, topic in rows:
        yield {
            "id": id,
            "theta": shares if has_theta else None,
            "known_tokens": length,
            "fit": own_fit,
            "topic": None if topic == NO_TOPIC else topic,
        }


def results(
    warm: WarmModel,
    fields: Iterable[dict[str, Any]],
    tagged: TaggedTokens,
    texts: list[Text],
    options: TagOptions,
) -> Iterator[Iterable[bytes]]:
    """Each document's fields and tags, as the options lay them out. They must be read in order."""
    if options.offsets == "utf16":
        tagged = replace(tagged, tokens=in_utf16(tagged.tokens, texts))
    return (as_tokens if options.layout == "tokens" else as_columns)(fields, tagged, warm.words)
