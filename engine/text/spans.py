"""Finding stretches of a text at memory speed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]
Spans = NDArray[np.int64]

# In a text of this many characters, NumPy finds where a pattern may match faster than `re` does.
LONG_TEXT = 1 << 15
# Trying a pattern at so many places takes no longer than ruling some out.
FEW_STARTS = 16
_NOT_ASCII = 128


class LongText(str):
    """A text with its `codes`: a byte for each character, and the same for all that are not ASCII.

    `marks` are the codes of its ASCII punctuation alone, and `places` says where each of those stands.
    """

    codes: NDArray[np.uint8]
    marks: NDArray[np.uint8]
    places: NDArray[np.intp]


def searchable(text: str, code_points: NDArray) -> str:
    """The same text, ready for many patterns."""
    if len(text) < LONG_TEXT:
        return text
    long = LongText(text)
    long.codes = codes = (
        code_points if text.isascii() else np.minimum(code_points, _NOT_ASCII).astype(np.uint8)
    )
    # Bytes wrap round, so one comparison tests a range. Letters differ from their capitals in the bit 32.
    is_letter, is_digit = (codes | 32) - ord("a") < 26, codes - ord("0") < 10
    long.places = ((codes > ord(" ")) & (codes < _NOT_ASCII) & ~(is_letter | is_digit)).nonzero()[0]
    long.marks = codes.take(long.places)
    return long


class Pattern:
    """A regular expression that starts with a literal. It is tried only on text that holds its `sign`.

    Looking for one character is twenty times faster than any other search. With no sign it is always tried.

    In a long text, a pattern with `cues` is tried only where they hold. They say what every match has at
    some offsets from its start: one punctuation mark at the first of them, and a class at each other.
    """

    def __init__(self, sign: str, expression: str, cues: Mapping[int, str] | None = None) -> None:
        compiled = re.compile(expression)
        self.sign, self.finditer, self._match = sign, compiled.finditer, compiled.match
        self._cues = [*(cues or {}).items()]

    def in_long_text(self, text: LongText) -> Iterator[re.Match[str]]:
        """The same matches as `finditer` gives."""
        if not self._cues:
            return self.finditer(text if self.sign in text else "")
        (offset, mark), *others = self._cues
        starts = text.places[text.marks == ord(mark)] - offset
        for offset, characters in others:
            if len(starts) > FEW_STARTS:
                starts = starts[_members(characters).take(text.codes.take(starts + offset, mode="clip"))]
        return self._matches_at(starts.tolist(), text)

    def _matches_at(self, starts: list[int], text: str) -> Iterator[re.Match[str]]:
        end = 0
        for start in starts:
            if start >= end and (match := self._match(text, start)):
                end = match.end()
                yield match


@cache
def _members(characters: str) -> NDArray[np.bool_]:
    """Which codes of a long text may be in this class."""
    return np.array([*(bool(re.match(characters, chr(code))) for code in range(_NOT_ASCII)), True])


def matches(patterns: Iterable[Pattern], text: str) -> Iterator[re.Match[str]]:
    if isinstance(text, LongText):
        return chain.from_iterable([pattern.in_long_text(text) for pattern in patterns])
    return chain.from_iterable([pattern.finditer(text) for pattern in patterns if pattern.sign in text])


def found(patterns: Iterable[Pattern], text: str) -> Iterator[Span]:
    return map(re.Match.span, matches(patterns, text))


def as_array(spans: Iterable[Span]) -> Spans:
    """A row for each span."""
    return np.fromiter(chain.from_iterable(spans), np.int64).reshape(-1, 2)


def within(spans: Spans, positions: NDArray[np.int64]) -> NDArray[np.int64]:
    """The indexes of the sorted positions that lie inside these spans, once for each span."""
    if not len(spans):
        return np.empty(0, np.int64)
    first, end = positions.searchsorted(spans).T
    counts = end - first
    return np.arange(counts.sum()) + np.repeat(end - counts.cumsum(), counts)
