"""Tagged tokens as JSON. Writing them costs more than finding them, so the loops here all run in C."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice, pairwise
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from app.http.responses import dumps, separated, with_list
from engine.text import Tokens

DECIMALS = 7
# Long answers are written a piece at a time, so that they hold neither the interpreter nor much memory.
PIECE_TOPICS = 1 << 13


class TopicJson(msgspec.Struct, gc=False):
    topic: int
    p: float


class TokenJson(msgspec.Struct, gc=False, omit_defaults=True):
    text: str
    start: int
    end: int
    word: str | None
    topics: tuple[TopicJson, ...]
    phrase: str | None = None
    context: list[float] | msgspec.UnsetType | None = msgspec.UNSET


@dataclass(frozen=True)
class TaggedTokens:
    """Some documents' tokens. The other arrays have a row for each known token; `context` is θ_ti."""

    tokens: Tokens
    topics: NDArray[np.integer]
    p: NDArray[np.floating]
    context: NDArray[np.floating] | None = None


def as_tokens(
    results: Iterable[dict[str, Any]], tagged: TaggedTokens, words: NDArray[np.object_]
) -> Iterator[bytes]:
    """Each document's fields and its `tokens`. `words` is the vocabulary, then None."""
    values_a_token = tagged.topics.shape[1] + (0 if tagged.context is None else tagged.context.shape[1])
    step = max(PIECE_TOPICS // values_a_token, 1)
    tokens = chain.from_iterable(_token_batches(tagged, words, step))

    def pieces(count: int) -> Iterator[bytes]:
        """The next `count` tokens as the inside of a JSON list."""
        for done in range(0, count, step):
            listed = msgspec.json.encode(list(islice(tokens, min(step, count - done))))
            yield b"," + listed[1:-1] if done else listed[1:-1]

    counts = [last - first for first, last in pairwise(tagged.tokens.offsets.tolist())]
    return separated(
        with_list(result, "tokens", pieces(n)) for result, n in zip(results, counts, strict=True)
    )


def as_columns(
    results: Iterable[dict[str, Any]], tagged: TaggedTokens, words: NDArray[np.object_]
) -> Iterator[bytes]:
    """Each document's fields and its `columns`: arrays with an entry for each known token."""
    tokens, known = tagged.tokens, tagged.tokens.words >= 0
    columns: dict[str, Any] = {
        "start": tokens.starts[known],
        "end": tokens.ends[known],
        "topics": tagged.topics,
        "p": tagged.p,
    }
    columns |= {"word": words[tokens.corpus.words].tolist()}
    columns |= {"phrase": [*compress(tokens.phrases, known.tolist())]}
    columns |= {} if tagged.context is None else {"context": tagged.context}
    return separated(
        [dumps(result | {"columns": {name: column[first:last] for name, column in columns.items()}})]
        for result, (first, last) in zip(results, pairwise(tokens.corpus.offsets.tolist()), strict=True)
    )


def _token_batches(
    tagged: TaggedTokens, words: NDArray[np.object_], size: int
) -> Iterator[Iterator[TokenJson]]:
    """Every token, in batches of `size`."""
    tokens, known_before = tagged.tokens, 0
    for first in range(0, len(tokens.words), size):
        batch = slice(first, first + size)
        is_known = tokens.words[batch] >= 0
        known_so_far = is_known.cumsum()
        rows = slice(known_before, known_before + int(known_so_far[-1]))
        known_before = rows.stop
        # The lists of topics and contexts have an entry for each known token, after one for all unknown ones.
        entries = (known_so_far * is_known).tolist()
        pairs = map(TopicJson, tagged.topics[rows].ravel().tolist(), _rounded(tagged.p[rows].ravel()))
        topics = [(), *zip(*[pairs] * tagged.topics.shape[1], strict=True)]
        fields = [tokens.forms[batch], tokens.starts[batch].tolist(), tokens.ends[batch].tolist()]
        fields += [
            words[tokens.words[batch]].tolist(),
            map(topics.__getitem__, entries),
            tokens.phrases[batch],
        ]
        if tagged.context is None:
            yield map(TokenJson, *fields)
        else:
            contexts = [None, *_rounded(tagged.context[rows])]
            yield map(TokenJson, *fields, map(contexts.__getitem__, entries))


def _rounded(values: NDArray[np.floating]) -> list:
    return values.astype(np.float64).round(DECIMALS).tolist()
