"""Cuts batches of documents into tokens. Training and serving both read text through `scan`."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.text.assembly import NO_WORD
from engine.text.characters import Words, code_points, from_code_points
from engine.text.noise import noise_spans
from engine.text.places import pack
from engine.text.spans import within

Text = str | list[str]
Borders = Literal["document", "paragraph", "sentence"]

# A batch is scanned as one string, small enough for its arrays to stay in cache.
BATCH_CHARACTERS = 1 << 17
SEPARATOR = "\n\0\n"

_PARAGRAPH_END = r"\n[^\S\n]*+\n|\r\r|\u2029|[.!?…。！？][\"'”»)」]?[^\S\n]*+\n"
_SENTENCE_END = r"(?:[!?…]|\.(?<!\b[A-ZА-Я]\.)(?<!\b(?:Mr|Ms|Dr|St)\.)(?<!\bMrs\.))[\"'”’»)\]]*+\s|[。！？।؟]"
ENDS = {"paragraph": re.compile(_PARAGRAPH_END), "sentence": re.compile(f"{_PARAGRAPH_END}|{_SENTENCE_END}")}
_NOTHING = np.empty(0, np.int64)

# What stands between a token and the one before it. Tokens that are APART are in no phrase together.
APART, SPACE, HYPHEN, NO_GAP = range(4)
_GAPS = np.zeros(0x2013, np.uint8)
_GAPS[[*map(ord, " \n\u00a0")]], _GAPS[[*map(ord, "-\u2010\u2011")]] = SPACE, HYPHEN


@dataclass(frozen=True)
class Cutting:
    """The corpus's stock sentences, and whether jieba helps to cut Chinese.

    `bare` gives the tokens of tags that 0.1.0 stored: runs of letters, none in a domain or a citing line.
    """

    boilerplate: Sequence[str] = ()
    bare: bool = False
    chinese: bool = True


USUAL = Cutting()


@dataclass(frozen=True)
class GivenWords:
    """The tokens of documents that came as lists. They count as joined by single spaces."""

    forms: list[str]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


@dataclass(frozen=True)
class Scan:
    """The tokens of a batch of documents that are all strings or all lists.

    Positions count in the joined batch, where the documents start at `origins`.
    `offsets`, `borders` and `muted` are token indexes.
    """

    texts: list[Text]
    words: Words | GivenWords
    origins: NDArray[np.int64]
    offsets: NDArray[np.int64]
    borders: NDArray[np.int64] | None
    muted: NDArray[np.int64]

    def gaps(self) -> NDArray[np.uint8]:
        """What stands before each token. Muted tokens and given ones stand apart."""
        gaps = np.zeros(len(self.words.starts) + 1, np.uint8)
        if isinstance(self.words, Words):
            ends = self.words.ends[:-1]
            widths = self.words.starts[1:] - ends
            gaps[1:-1] = _GAPS.take(self.words.codes.take(ends), mode="clip") * (widths == 1)
            gaps[1:-1][widths == 0] = NO_GAP
            gaps[self.muted] = gaps[self.muted + 1] = APART
        return gaps[:-1]

    def corpus(self, ids: NDArray[np.int32]) -> Corpus:
        """Every token of the batch, given an id for each, which is overwritten where the token is muted."""
        ids[self.muted] = NO_WORD
        starts = self.words.starts - self.origins[:-1].repeat(self.offsets[1:] - self.offsets[:-1])
        return Corpus(
            ids, self.offsets, self.borders, places=pack(starts, self.words.ends - self.words.starts)
        )


def scan(
    texts: Iterable[Text], skip: Collection[str], borders: Borders, cutting: Cutting = USUAL
) -> Iterator[Scan]:
    """The documents' tokens, batch by batch."""
    for batch in _batches(texts):
        yield (
            _scan_strings(batch, skip, borders, cutting)
            if isinstance(batch[0], str)
            else _scan_lists(batch, borders)
        )


def blanked(texts: list[str], skip: Collection[str], cutting: Cutting) -> list[str]:
    """The texts with a space for each character of noise."""
    blank = []
    for batch in _batches(texts):
        joined, origins = _joined(batch)
        codes = code_points(joined).copy()
        for start, end in noise_spans(joined, codes, skip, cutting.boilerplate, cutting.bare).tolist():
            codes[start:end] = ord(" ")
        joined = from_code_points(codes)
        blank += [joined[start : start + len(text)] for start, text in zip(origins, batch, strict=False)]
    return blank


def _batches(texts: Iterable[Text]) -> Iterator[list]:
    batch: list[Text] = []
    size = 0
    for text in texts:
        if batch and (size > BATCH_CHARACTERS or isinstance(text, str) != isinstance(batch[0], str)):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text) + len(SEPARATOR)
    if batch:
        yield batch


def _joined(texts: list[str]) -> tuple[str, NDArray[np.int64]]:
    """The texts as one string, and where each starts in it."""
    origins = accumulate((len(text) + len(SEPARATOR) for text in texts), initial=len(SEPARATOR))
    return SEPARATOR.join(["", *texts, ""]), np.array([*origins])


def _scan_strings(texts: list, skip: Collection[str], borders: Borders, cutting: Cutting) -> Scan:
    joined, origins = _joined(texts)
    words = Words(joined, not cutting.bare, cutting.chinese)
    inner = None
    if borders != "document":
        inner = words.starts.searchsorted([end.end() for end in ENDS[borders].finditer(joined)])
    muted = within(
        noise_spans(words.text, words.codes, skip, cutting.boilerplate, cutting.bare), words.starts
    )
    return Scan(texts, words, origins, words.starts.searchsorted(origins), inner, muted)


def _scan_lists(texts: list, borders: Borders) -> Scan:
    forms = list(chain.from_iterable(texts))
    edges = np.append(0, (np.fromiter(map(len, forms), np.int64, len(forms)) + 1).cumsum())
    offsets = np.array([*accumulate(map(len, texts), initial=0)])
    inner = None if borders == "document" else _NOTHING
    return Scan(texts, GivenWords(forms, edges[:-1], edges[1:] - 1), edges[offsets], offsets, inner, _NOTHING)
