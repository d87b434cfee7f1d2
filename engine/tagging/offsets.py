"""Where tokens stand in their text."""

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.corpus import Corpus
from engine.text import Text, Tokens
from engine.text.assembly import UNKNOWN, known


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


def align(tokens: Tokens, stored: NDArray[np.int32]) -> tuple[Tokens, NDArray[np.intp]]:
    """The tokens, and which of their documents' stored words belongs to each known one.

    They go one to one unless the tokeniser has changed since they were stored; then a token that
    matches no stored word counts as unknown.
    """
    read = tokens.corpus.words
    if np.array_equal(read, stored):
        return tokens, np.arange(len(stored))
    rows = np.full(len(read), -1)
    for here, there, size in SequenceMatcher(None, read.tolist(), stored.tolist()).get_matching_blocks():
        rows[here : here + size] = np.arange(there, there + size)
    words = tokens.words.copy()
    words[np.flatnonzero(words >= 0)[rows < 0]] = UNKNOWN
    return replace(tokens, words=words, corpus=known(Corpus(words, tokens.offsets))), rows[rows >= 0]
