"""Tagged tokens as JSON. Writing them costs more than finding them, so the loops here all run in C."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import Any

import msgspec
import numpy as np
import orjson
from numpy.typing import NDArray

from engine.text import Tokens

DECIMALS = 7
OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NAIVE_UTC | orjson.OPT_UTC_Z
# Long answers are written a piece at a time, so that they hold neither the interpreter nor much memory.
PIECE_TOPICS = 1 << 13


class Topic(msgspec.Struct, gc=False):
    topic: int
    p: float


class Token(msgspec.Struct, gc=False):
    text: str
    start: int
    end: int
    word: str | None
    topics: tuple[Topic, ...]


class TokenInContext(Token, gc=False):
    context: list[float] | None


@dataclass(frozen=True)
class Tagged:
    """Some documents' tokens. The other arrays have a row for each known token; `context` is θ_ti."""

    tokens: Tokens
    topics: NDArray[np.integer]
    p: NDArray[np.floating]
    context: NDArray[np.floating] | None = None


def dumps(value: Any) -> bytes:
    """JSON of a value that may hold NumPy arrays, and stored dates, which are in UTC."""
    return orjson.dumps(value, default=np.ascontiguousarray, option=OPTIONS)


def with_list(fields: dict[str, Any], name: str, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A JSON object of these fields and then a list, whose content comes in pieces."""
    return chain([dumps(fields | {name: []})[:-2]], pieces, [b"]}"])


def separated(items: Iterable[Iterable[bytes]]) -> Iterator[bytes]:
    """The pieces of all items, with a comma between one item and the next."""
    for number, item in enumerate(items):
        if number:
            yield b","
        yield from item


def as_tokens(heads: Iterable[dict[str, Any]], tagged: Tagged, words: NDArray[np.object_]) -> Iterator[bytes]:
    """Each document's fields and its `tokens`. `words` is the vocabulary, then None."""
    width = tagged.topics.shape[1] + (0 if tagged.context is None else tagged.context.shape[1])
    step = max(PIECE_TOPICS // width, 1)
    tokens = chain.from_iterable(_tokens(tagged, words, step))

    def pieces(count: int) -> Iterator[bytes]:
        for done in range(0, count, step):
            listed = msgspec.json.encode(list(islice(tokens, min(step, count - done))))
            yield b"," + listed[1:-1] if done else listed[1:-1]

    counts = [last - first for first, last in pairwise(tagged.tokens.offsets.tolist())]
    return separated(with_list(head, "tokens", pieces(n)) for head, n in zip(heads, counts, strict=True))


def as_columns(
    heads: Iterable[dict[str, Any]], tagged: Tagged, words: NDArray[np.object_]
) -> Iterator[bytes]:
    """Each document's fields and its `columns`: arrays with an entry for each known token."""
    tokens, known = tagged.tokens, tagged.tokens.words >= 0
    columns = {
        "start": tokens.starts[known],
        "end": tokens.ends[known],
        "topics": tagged.topics,
        "p": tagged.p,
    }
    columns |= {"word": words[tokens.corpus.words].tolist()}
    columns |= {} if tagged.context is None else {"context": tagged.context}
    return separated(
        [dumps(head | {"columns": {name: column[first:last] for name, column in columns.items()}})]
        for head, (first, last) in zip(heads, pairwise(tokens.corpus.offsets.tolist()), strict=True)
    )


def _tokens(tagged: Tagged, words: NDArray[np.object_], step: int) -> Iterator[Iterator[Token]]:
    tokens, seen = tagged.tokens, 0
    for first in range(0, len(tokens.words), step):
        span = slice(first, first + step)
        known = tokens.words[span] >= 0
        ranks = known.cumsum()
        rows = slice(seen, seen := seen + int(ranks[-1]))
        # Row 0 of each list stands for all unknown tokens.
        places = (ranks * known).tolist()
        pairs = map(Topic, tagged.topics[rows].ravel().tolist(), _short(tagged.p[rows].ravel()))
        topics = [(), *zip(*[pairs] * tagged.topics.shape[1], strict=True)]
        fields = [tokens.forms[span], tokens.starts[span].tolist(), tokens.ends[span].tolist()]
        fields += [words[tokens.words[span]].tolist(), map(topics.__getitem__, places)]
        if tagged.context is None:
            yield map(Token, *fields)
        else:
            yield map(TokenInContext, *fields, map([None, *_short(tagged.context[rows])].__getitem__, places))


def _short(values: NDArray[np.floating]) -> list:
    return values.astype(np.float64).round(DECIMALS).tolist()
