"""Tagged tokens as JSON. Writing them costs more than finding them, so the loops here all run in C."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.http.responses import dumps, with_list
from app.tagging.splicing import Numbers, Snippets, Splicer
from engine.text import Tokens

DECIMALS = 7
# Long answers are written a batch at a time, so that they hold neither the interpreter nor much memory.
BATCH_VALUES = 1 << 13

SNIPPETS = Snippets()
TEXT, START, END = map(SNIPPETS.add, [',{"text":', ',"start":', ',"end":'])
WORD, FIRST_TOPIC, NEXT_TOPIC, P = map(
    SNIPPETS.add, [',"word":', ',"topics":[{"topic":', '},{"topic":', ',"p":']
)
TOPICS_END, CONTEXT, COMMA, CONTEXT_END = map(SNIPPETS.add, ["}]", '}],"context":[', ",", "]"])
UNKNOWN = SNIPPETS.add(',"word":null,"topics":[]')
UNKNOWN_WITH_CONTEXT = SNIPPETS.add(',"word":null,"topics":[],"context":null')
PHRASE, TOKEN_END = map(SNIPPETS.add, [',"phrase":', "}"])
# In a token's row of pieces: the place of a value, and a place that stays empty.
VALUE = EMPTY = -1


@dataclass(frozen=True)
class TaggedTokens:
    """Some documents' tokens. The other arrays have a row for each known token; `context` is θ_ti."""

    tokens: Tokens
    topics: NDArray[np.integer]
    p: NDArray[np.floating]
    context: NDArray[np.floating] | None = None


def as_tokens(
    results: Iterable[dict[str, Any]], tagged: TaggedTokens, words: NDArray[np.object_]
) -> Iterator[Iterable[bytes]]:
    """Each document's fields and its `tokens`, to be read in order. `words` is the vocabulary."""
    writer = TokenWriter(tagged, words)
    ends = tagged.tokens.offsets[1:].tolist()
    return (with_list(result, "tokens", writer.until(end)) for result, end in zip(results, ends, strict=True))


def as_columns(
    results: Iterable[dict[str, Any]], tagged: TaggedTokens, words: NDArray[np.object_]
) -> Iterator[Iterable[bytes]]:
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
    return (
        [dumps(result | {"columns": {name: column[first:last] for name, column in columns.items()}})]
        for result, (first, last) in zip(results, pairwise(tokens.corpus.offsets.tolist()), strict=True)
    )


class TokenWriter:
    """Writes the tokens in order, in batches that take no notice of documents."""

    def __init__(self, tagged: TaggedTokens, words: NDArray[np.object_]) -> None:
        self._tagged, self._words = tagged, words
        self._top = tagged.topics.shape[1]
        self._context_size = 0 if tagged.context is None else tagged.context.shape[1]
        self._batch = slice(0, 0)
        self._written = self._known_written = 0

    def until(self, end: int) -> Iterator[Any]:
        """The tokens that come next, up to this one, as the inside of a JSON list."""
        leading_comma = 1
        while self._written < end:
            if self._written == self._batch.stop:
                size = max(BATCH_VALUES // (self._top + self._context_size), 1)
                self._batch = slice(self._written, self._written + size)
                self._json, self._starts = self._write_batch()
            first, last = self._written - self._batch.start, min(end, self._batch.stop) - self._batch.start
            yield self._json[self._starts[first] + leading_comma : self._starts[last]]
            self._written, leading_comma = self._batch.start + last, 0

    def _write_batch(self) -> tuple[memoryview, Numbers]:
        """The batch's tokens, each after a comma; and where each starts, followed by where the last ends."""
        tagged, tokens, batch = self._tagged, self._tagged.tokens, self._batch
        known = (tokens.words[batch] >= 0).nonzero()[0]
        rows = slice(self._known_written, self._known_written + len(known))
        self._known_written = rows.stop
        splicer = Splicer(
            SNIPPETS,
            [
                tokens.forms[batch],
                tokens.starts[batch],
                tokens.ends[batch],
                tokens.phrases[batch],
                self._words.take(tokens.corpus.words[rows]).tolist(),
                tagged.topics[rows].ravel(),
                _rounded(tagged.p[rows]),
                [] if tagged.context is None else _rounded(tagged.context[rows]),
            ],
        )
        forms, starts, ends, phrases, words, topics, p, context = splicer.numbers
        unknown_row, known_part = _layouts(self._top, self._context_size)

        tags, after_topics = known_part.repeat(len(known), 0), 2 + 4 * self._top
        tags[:, 1] = words
        tags[:, 3:after_topics:4] = topics.reshape(-1, self._top)
        tags[:, 5:after_topics:4] = p.reshape(-1, self._top)
        tags[:, after_topics + 1 :: 2] = context.reshape(len(known), self._context_size)

        pieces = unknown_row.repeat(len(forms), 0)
        pieces[:, 1], pieces[:, 3], pieces[:, 5] = forms, starts, ends
        pieces[known, 6:-3] = tags
        in_phrase = splicer.are_strings(phrases).nonzero()[0]
        pieces[in_phrase, -3], pieces[in_phrase, -2] = PHRASE, phrases[in_phrase]

        numbers = pieces[pieces != EMPTY]
        json, places = splicer.splice(numbers)
        return json, np.concatenate([places[:-1][numbers == TEXT], places[-1:]])


@lru_cache(maxsize=16)
def _layouts(top: int, context_size: int) -> tuple[Numbers, Numbers]:
    """An unknown token's row of pieces, and what a known token has between its `end` and its `phrase`."""
    topics = [FIRST_TOPIC, VALUE, P, VALUE, *[NEXT_TOPIC, VALUE, P, VALUE] * (top - 1)]
    context = [CONTEXT, VALUE, *[COMMA, VALUE] * (context_size - 1), CONTEXT_END]
    known = [WORD, VALUE, *topics, *(context if context_size else [TOPICS_END])]
    unknown = [UNKNOWN_WITH_CONTEXT if context_size else UNKNOWN, *[EMPTY] * (len(known) - 1)]
    row = [TEXT, VALUE, START, VALUE, END, VALUE, *unknown, EMPTY, EMPTY, TOKEN_END]
    return np.array([row], np.int32), np.array([known], np.int32)


def _rounded(values: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.rint(values.ravel() * np.float64(10**DECIMALS)) / 10**DECIMALS
