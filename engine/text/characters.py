"""Where words start and end, in any script."""

from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

OTHER, JOINER, LETTER, UNSPACED = range(4)
PATTERNS = {
    # Variation selectors and enclosing marks belong to emoji.
    LETTER: r"[[\p{L}\p{Mn}\p{Mc}\p{Nd}]--\p{Variation_Selector}]+",
    UNSPACED: r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}ーｰﾞﾟ\u3099\u309a]&&[\p{L}\p{M}\p{Nl}]]+",
    # Part of a word only between two letters: apostrophes, the soft hyphen, zero-width joiners.
    JOINER: r"['’\u00ad\u200c\u200d]+",
}
LAST_PLANE_WITH_LETTERS = 3


def code_points(text: str) -> NDArray[np.unsignedinteger]:
    """The text as an array, one element a character."""
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8)
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def find_words(text: str) -> tuple[NDArray[np.int64], NDArray[np.int64], list[str]]:
    """The starts, ends and forms of the words of a text that has no word at either edge."""
    codes = code_points(text)
    kinds = _kinds().take(codes, mode="clip")
    inside = kinds >= LETTER
    joiners = (kinds == JOINER).nonzero()[0]
    inside[joiners] = (kinds[joiners - 1] == LETTER) & (kinds[joiners + 1] == LETTER)
    edges = (inside[1:] != inside[:-1]).nonzero()[0] + 1
    starts, ends = edges[::2], edges[1::2]
    if codes.itemsize == 1:
        return starts, ends, _split(codes, inside, "ascii")
    if kinds.max() < UNSPACED:
        return starts, ends, _split(codes, inside, "utf-32-le")
    cuts = _dictionary_cuts(codes, kinds == UNSPACED)
    cuts = cuts[inside[cuts - 1] & inside[cuts]]
    starts, ends = np.union1d(starts, cuts), np.union1d(ends, cuts)
    return starts, ends, [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _blank(codes: NDArray, keep: NDArray[np.bool_], encoding: str) -> str:
    """The text with a space wherever `keep` is false; arithmetic is several times faster than `where`."""
    return str(((codes - 32) * keep + 32).data, encoding)


def _split(codes: NDArray, inside: NDArray[np.bool_], encoding: str) -> list[str]:
    return _blank(codes, inside, encoding).split()


def _dictionary_cuts(codes: NDArray, unspaced: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Word boundaries in and around Chinese, Japanese, Thai and the like, by ICU's dictionaries."""
    from icu4py.breakers import WordBreaker

    pieces = WordBreaker(_blank(codes, unspaced, "utf-32-le"), "und")
    return np.fromiter(map(len, pieces), np.int64).cumsum()[:-1]


@cache
def _kinds() -> NDArray[np.uint8]:
    """The kind of every code point."""
    kinds = np.zeros((LAST_PLANE_WITH_LETTERS + 1) << 16, np.uint8)
    characters = str(np.arange(len(kinds), dtype="<u4").data, "utf-32-le", "surrogatepass")
    for kind, pattern in PATTERNS.items():
        for run in regex.finditer(pattern, characters, regex.VERSION1):
            kinds[run.start() : run.end()] = kind
    return kinds
