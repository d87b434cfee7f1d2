"""Cuts batches of documents into tokens. Training and serving both read text through `scan`."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.em.corpus import Corpus
from engine.text.assembly import UNKNOWN
from engine.text.characters import find_words
from engine.text.noise import Span, noise_spans

Text = str | list[str]
Borders = Literal["document", "paragraph", "sentence"]

# A batch is scanned as one string, small enough for its arrays to stay in cache.
BATCH_CHARACTERS = 1 << 17
SEPARATOR = "\n\0\n"

_PARAGRAPH_END = r"\n[^\S\n]*+\n|\r\r|\u2029|[.!?…。！？][\"'”»)」]?[^\S\n]*+\n"
_SENTENCE_END = r"(?:[!?…]|\.(?<!\b[A-ZА-Я]\.)(?<!\b(?:Mr|Ms|Dr|St)\.)(?<!\bMrs\.))[\"'”’»)\]]*+\s|[。！？।؟]"
_ENDS = {"paragraph": re.compile(_PARAGRAPH_END), "sentence": re.compile(f"{_PARAGRAPH_END}|{_SENTENCE_END}")}


@dataclass
class Scan:
    """The tokens of a batch of documents that are all strings, or all `given` as tokens.

    Positions count in the joined batch, where the documents start at `origins`.
    `offsets`, `borders` and `muted` are token indexes.
    """

    texts: list[Text]
    given: bool
    forms: list[str]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    origins: NDArray[np.int64]
    offsets: NDArray[np.int64]
    borders: NDArray[np.int64] | None
    muted: NDArray[np.int64]

    def corpus(self, ids: Iterable[int]) -> Corpus:
        """Every token of the batch, given the id of each form; muted ones are unknown."""
        words = np.fromiter(ids, np.int32, len(self.forms))
        words[self.muted] = UNKNOWN
        return Corpus(words, self.offsets, self.borders)


def scan(texts: Iterable[Text], skip: Collection[str], borders: Borders) -> Iterator[Scan]:
    """The documents' tokens, batch by batch."""
    batch: list = []
    size = 0
    for text in texts:
        if batch and (size > BATCH_CHARACTERS or isinstance(text, str) != isinstance(batch[0], str)):
            yield _scan(batch, skip, borders)
            batch, size = [], 0
        batch.append(text)
        size += len(text) + len(SEPARATOR)
    if batch:
        yield _scan(batch, skip, borders)


def tokens_within(spans: Iterable[Span], starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The indexes of the tokens that start inside these spans."""
    edges = np.fromiter(chain.from_iterable(spans), np.int64)
    if not len(edges):
        return edges
    edges = starts.searchsorted(edges)
    first, counts = edges[::2], edges[1::2] - edges[::2]
    return np.repeat(first - (counts.cumsum() - counts), counts) + np.arange(counts.sum())


def _scan(texts: list, skip: Collection[str], borders: Borders) -> Scan:
    if not isinstance(texts[0], str):
        return _scan_given(texts, borders)
    joined = SEPARATOR.join(["", *texts, ""])
    starts, ends, forms = find_words(joined)
    origins = np.array([*accumulate((len(text) + len(SEPARATOR) for text in texts), initial=len(SEPARATOR))])
    inner = None
    if borders != "document":
        inner = starts.searchsorted([end.end() for end in _ENDS[borders].finditer(joined)])
    muted = tokens_within(noise_spans(joined, skip), starts)
    offsets = starts.searchsorted(origins)
    return Scan(texts, False, forms, starts, ends, origins, offsets, inner, muted)


def _scan_given(texts: list, borders: Borders) -> Scan:
    """Given tokens count as joined by single spaces."""
    forms = list(chain.from_iterable(texts))
    edges = np.append(0, (np.fromiter(map(len, forms), np.int64, len(forms)) + 1).cumsum())
    offsets = np.array([*accumulate(map(len, texts), initial=0)])
    nothing = np.empty(0, np.int64)
    inner = None if borders == "document" else nothing
    return Scan(texts, True, forms, edges[:-1], edges[1:] - 1, edges[offsets], offsets, inner, nothing)
