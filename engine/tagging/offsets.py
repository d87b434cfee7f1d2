"""Where tokens stand in their text."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.text import Text, Tokens, Vocabulary
from engine.text.tokens import NO_WORD, known_tokens

LONG_TEXT = 5_000


def joined(text: Text) -> str:
    """The string that offsets count in: given tokens stand between single spaces."""
    return text if isinstance(text, str) else " ".join(text)


def utf16_offsets(text: Text, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Offsets in code points as JavaScript and Java count them: two units past U+FFFF."""
    code_points = np.frombuffer(joined(text).encode("utf-32-le", "surrogatepass"), "<u4")
    return offsets + np.flatnonzero(code_points > 0xFFFF).searchsorted(offsets)


def in_utf16(tokens: Tokens, texts: list[Text]) -> Tokens:
    """The same tokens with their offsets in UTF-16 units."""
    edges = np.stack([tokens.starts, tokens.ends])
    for text, (first, last) in zip(texts, pairwise(tokens.offsets), strict=True):
        edges[:, first:last] = utf16_offsets(text, edges[:, first:last])
    return replace(tokens, starts=edges[0], ends=edges[1])


def stored_tokens(
    vocabulary: Vocabulary, texts: list[Text], stored: Corpus
) -> tuple[Tokens, NDArray[np.intp]]:
    """The texts' tokens as they were when their words were stored, and which stored word each known one is.

    Vocabularies of version 1 tagged bare runs of letters, such as the `IL` of `IL-6`, and those tags stay.
    """
    tokens = vocabulary.tokenize(texts)
    if not vocabulary.normalizer.by_language and not _reads_as_stored(tokens.corpus, stored):
        tokens = vocabulary.tokenize(texts, cutting=replace(vocabulary.normalizer.cutting, bare=True))
    return align(tokens, stored.words, stored.offsets)


def align(
    tokens: Tokens, stored: NDArray[np.int32], offsets: NDArray[np.int64] | None = None
) -> tuple[Tokens, NDArray[np.intp]]:
    """The tokens, and which of the stored words belongs to each known one; `offsets` divide the documents.

    They go one to one unless the tokeniser has changed since they were stored; then a token that
    matches no stored word counts as unknown.
    """
    read = tokens.corpus.words
    if np.array_equal(read, stored):
        return tokens, np.arange(len(stored))
    edges = [[0, len(read)], [0, len(stored)]] if offsets is None else [tokens.corpus.offsets, offsets]
    rows = np.full(len(read), -1)
    for (first, last), (start, end) in zip(*map(pairwise, edges), strict=True):
        for here, there, size in _matching_blocks(read[first:last].tolist(), stored[start:end].tolist()):
            rows[first + here : first + here + size] = start + there + np.arange(size)
    words = tokens.words.copy()
    words[np.flatnonzero(words >= 0)[rows < 0]] = NO_WORD
    return replace(tokens, words=words, corpus=known_tokens(Corpus(words, tokens.offsets))), rows[rows >= 0]


def _reads_as_stored(read: Corpus, stored: Corpus) -> bool:
    return np.array_equal(read.words, stored.words) and np.array_equal(read.offsets, stored.offsets)


def _matching_blocks(read: list[int], stored: list[int]) -> Sequence[tuple[int, int, int]]:
    """Time grows with the square of a word's count, so in long texts common words start no match."""
    if read == stored:
        return [(0, 0, len(read))]
    return SequenceMatcher(None, read, stored, autojunk=len(stored) > LONG_TEXT).get_matching_blocks()
