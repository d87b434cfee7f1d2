"""How often the top words of each topic occur, alone and near each other."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.corpus.arrays import Corpus
from engine.means import Floats, Integers

BATCH_PAIRS = 1 << 21


class NearbyTokens(NamedTuple):
    """Some tokens of a corpus, in order, and the pairs `left` < `right` of them that share a window."""

    corpus: Corpus
    window: int
    positions: Integers
    documents: Integers
    words: Integers
    left: Integers
    right: Integers


def find_neighbours(
    parts: Iterable[Corpus], lists: Sequence[Integers], window: int
) -> Iterator[NearbyTokens]:
    """In each part: the tokens of the listed words, and at least those pairs whose words share a list."""
    # The last mark stays zero, and stands for all later words.
    marks = np.zeros(_words_up_to_last(lists) + 1, np.uint64)
    for number, words in enumerate(lists):
        marks[words] |= np.uint64(1 << number % 64)
    for part in parts:
        for batch in part.batches(BATCH_PAIRS // window):
            yield neighbours(batch, window, marks.take(batch.words, mode="clip"))


def _words_up_to_last(lists: Sequence[Integers]) -> int:
    return int(max(words.max(initial=0) for words in lists)) + 1


def neighbours(corpus: Corpus, window: int, marks: Integers) -> NearbyTokens:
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
    return NearbyTokens(corpus, window, positions, documents, corpus.words[positions], left, right)


class Occurrences(NamedTuple):
    """Out of `total` cases: how many hold each of the words `alone`, and each of the `pairs`."""

    alone: tuple[Integers, Floats]
    pairs: tuple[Integers, Integers, Floats]
    total: int


Counter = Callable[[NearbyTokens], Occurrences]


def by_documents(near: NearbyTokens) -> Occurrences:
    """Newman's way: the documents that have u and v in one window."""
    words, documents, size = near.words, near.documents, near.words.max(initial=0) + np.int64(1)
    u, v = words[near.left], words[near.right]
    alone = _distinct(documents * size + words) % size
    pairs = _distinct((documents[near.left] * size + np.minimum(u, v)) * size + np.maximum(u, v)) % size**2
    return Occurrences(
        (alone, np.ones(len(alone))),
        (pairs // size, pairs % size, np.ones(len(pairs))),
        int(np.count_nonzero(near.corpus.lengths)),
    )


def by_windows(near: NearbyTokens) -> Occurrences:
    """gensim's way: sliding windows, of which a shorter document is one.

    A token stands for its word in the windows that start from `first` to `last`: those that hold it
    and no earlier token of the word.
    """
    corpus, window, positions, documents, words, left, right = near
    windows = np.maximum(corpus.lengths - window + 1, np.sign(corpus.lengths))
    first = np.maximum(positions - window + 1, corpus.offsets[documents])
    last = np.minimum(positions, (corpus.offsets[:-1] + windows - 1)[documents])
    repeats = words[left] == words[right]
    np.maximum.at(first, right[repeats], positions[left[repeats]] + 1)
    shared = last[left] - np.maximum(first[left], first[right]) + 1
    return Occurrences(
        (words, np.maximum(last - first + 1, 0)),
        (words[left], words[right], np.maximum(shared, 0)),
        windows.sum(),
    )


def by_pairs(near: NearbyTokens) -> Occurrences:
    """The lecture's term-pair frequencies: the pairs of tokens in a window, each in both directions."""
    corpus, window, positions, documents, words, left, right = near
    before, after = positions - corpus.offsets[documents], corpus.offsets[documents + 1] - 1 - positions
    reach = np.clip(corpus.lengths - 1, 0, window - 1)
    return Occurrences(
        (words, np.minimum(before, window - 1) + np.minimum(after, window - 1)),
        (words[left], words[right], np.ones(len(left))),
        int(reach @ (2 * corpus.lengths - reach - 1)),
    )


class PairShares(NamedTuple):
    """For each list of words a matrix of P_uv, with P_u on the diagonal, as shares of `total` cases."""

    shares: list[Floats]
    total: int


def frequencies(
    parts: Iterable[Corpus], lists: Sequence[Integers], window: int, *counters: Counter
) -> list[PairShares]:
    """What each counter finds, in one pass over the parts of a corpus."""
    size = _words_up_to_last(lists)
    alone, totals = np.zeros((len(counters), size)), np.zeros(len(counters), int)
    pairs = [sparse.csr_array((size, size))] * len(counters)
    for near in find_neighbours(parts, lists, window):
        for n, (words, (u, v, together), total) in enumerate(counter(near) for counter in counters):
            alone[n] += np.bincount(*words, size)
            pairs[n] = pairs[n] + sparse.csr_array((together, (u, v)), (size, size))
            totals[n] += total
    return [_by_list(lists, *sums) for sums in zip(alone, pairs, totals, strict=True)]


def _by_list(lists: Sequence[Integers], alone: Floats, pairs: sparse.csr_array, total: int) -> PairShares:
    u = np.concatenate([np.repeat(words, len(words)) for words in lists])
    v = np.concatenate([np.tile(words, len(words)) for words in lists])
    counts = np.where(u == v, alone[u], (pairs + pairs.T)[u, v] if len(u) else 0)
    blocks = np.split(counts / max(total, 1), np.cumsum([len(words) ** 2 for words in lists])[:-1])
    return PairShares([block.reshape(len(w), len(w)) for block, w in zip(blocks, lists, strict=True)], total)


def _distinct(keys: Integers) -> Integers:
    # np.unique hashes, which is several times slower than sorting integers.
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]
