"""Spans of a text, as (start, end), and the regular expressions that find them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]
Spans = NDArray[np.int64]


class Pattern:
    """A regular expression that is tried only on text that contains the string `required`.

    Looking for a plain string is twenty times faster than any other search, and rules out most texts.
    """

    def __init__(self, required: str, expression: str) -> None:
        self.required, self.finditer = required, re.compile(expression).finditer


def matches(patterns: Iterable[Pattern], text: str) -> Iterator[re.Match[str]]:
    """The matches of each pattern in turn."""
    return chain.from_iterable([pattern.finditer(text) for pattern in patterns if pattern.required in text])


def matched_spans(patterns: Iterable[Pattern], text: str) -> Iterator[Span]:
    """The spans that each pattern matches."""
    return map(re.Match.span, matches(patterns, text))


def as_array(spans: Iterable[Span]) -> Spans:
    """The spans as an array, with a row for each."""
    return np.fromiter(chain.from_iterable(spans), np.int64).reshape(-1, 2)


def within(spans: Spans, positions: NDArray[np.int64]) -> NDArray[np.int64]:
    """The indexes of the sorted positions that lie inside these spans, once for each span."""
    if not len(spans):
        return np.empty(0, np.int64)
    first, end = positions.searchsorted(spans).T
    counts = end - first
    return np.arange(counts.sum()) + np.repeat(end - counts.cumsum(), counts)
