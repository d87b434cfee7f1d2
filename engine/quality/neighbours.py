"""Finding the pairs of tokens that share a window."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.em.corpus import Corpus
from engine.quality.means import Integers


class Neighbours(NamedTuple):
    """Some tokens of a corpus, in order, and the pairs `left` < `right` of them that share a window."""

    corpus: Corpus
    window: int
    positions: Integers
    documents: Integers
    words: Integers
    left: Integers
    right: Integers


def find_neighbours(
    parts: Iterable[Corpus], lists: Sequence[Integers], window: int, vocabulary: int
) -> Iterator[Neighbours]:
    """In each part: the tokens of the listed words, and at least those pairs whose words share a list."""
    marks = np.zeros(vocabulary, np.uint64)
    for number, words in enumerate(lists):
        marks[words] |= np.uint64(1 << number % 64)
    for part in parts:
        yield neighbours(part, window, marks[part.words])


def neighbours(corpus: Corpus, window: int, marks: Integers) -> Neighbours:
    """The tokens whose marks are not zero, and the pairs whose marks have a bit in common."""
    positions = np.flatnonzero(marks != 0)
    counts = np.diff(np.searchsorted(positions, corpus.offsets))
    documents, marks = np.repeat(np.arange(len(corpus)), counts), marks[positions]
    spaced = (positions + documents * window).astype(np.int32)
    lefts = [
        np.flatnonzero((spaced[step:] - spaced[:-step] < window) & (marks[step:] & marks[:-step] != 0))
        for step in range(1, window)
    ]
    left = np.concatenate(lefts)
    right = left + np.repeat(np.arange(1, window), [len(each) for each in lefts])
    return Neighbours(corpus, window, positions, documents, corpus.words[positions], left, right)
