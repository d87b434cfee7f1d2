"""Finding stretches of a text at memory speed."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]
Spans = NDArray[np.int64]


class Pattern:
    """A regular expression that starts with a literal. It is tried only on text that holds its `sign`.

    Looking for one character is twenty times faster than any other search. With no sign it is always tried.
    """

    def __init__(self, sign: str, expression: str) -> None:
        self.sign, self.finditer = sign, re.compile(expression).finditer


def matches(patterns: Iterable[Pattern], text: str) -> Iterator[re.Match[str]]:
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
