"""Where words start and end, in any script."""

from functools import cache, cached_property

import numpy as np
import regex
from numpy.typing import NDArray

OTHER, JOINER, LETTER, UNSPACED, KATAKANA = range(5)
# A later pattern overrides an earlier one.
PATTERNS = {
    # Variation selectors and enclosing marks belong to emoji.
    LETTER: r"[[\p{L}\p{Mn}\p{Mc}\p{Nd}]--\p{Variation_Selector}]+",
    UNSPACED: r"[[\p{Han}\p{Hiragana}\p{Line_Break=SA}\u3099\u309a]&&[\p{L}\p{M}\p{Nl}]]+",
    KATAKANA: r"[[\p{Katakana}ーｰﾞﾟ]&&\p{L}]+",
    # Part of a word only between two letters: apostrophes, the soft hyphen, zero-width joiners.
    JOINER: r"['’\u00ad\u200c\u200d]+",
}
VOICING_MARKS = (0x3099, 0x309A)
LAST_PLANE_WITH_LETTERS = 3


class Words:
    """The words of a text that has none at either edge: `text[starts[i]:ends[i]]`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.codes = code_points(text)
        kinds = _kinds().take(self.codes, mode="clip")
        self._inside = inside = kinds >= LETTER
        joiners = (kinds == JOINER).nonzero()[0]
        inside[joiners] = (kinds[joiners - 1] == LETTER) & (kinds[joiners + 1] == LETTER)
        edges = (inside[1:] != inside[:-1]).nonzero()[0] + 1
        self.starts, self.ends = edges[::2], edges[1::2]
        self._spaced = text.isascii() or kinds.max() < UNSPACED
        if not self._spaced:
            cuts = _dictionary_cuts(self.codes, kinds)
            cuts = cuts[inside[cuts - 1] & inside[cuts]]
            self.starts, self.ends = (np.sort(np.append(edge, cuts)) for edge in (self.starts, self.ends))

    @cached_property
    def forms(self) -> list[str]:
        """Each word as it is written. Splitting is twice as fast as slicing."""
        if self._spaced:
            return _blank(self.codes, self._inside).split()
        return [
            self.text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        ]


def code_points(text: str) -> NDArray:
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8)
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def from_code_points(codes: NDArray) -> str:
    return str(codes.data, "ascii" if codes.itemsize == 1 else "utf-32-le", "surrogatepass")


def _blank(codes: NDArray, keep: NDArray[np.bool_]) -> str:
    """The text with a space wherever `keep` is false; arithmetic is several times faster than `where`."""
    return from_code_points((codes - 32) * keep + 32)


def _dictionary_cuts(codes: NDArray, kinds: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Word boundaries in and around Chinese, Japanese, Thai and the like, by ICU's dictionaries.

    A run of katakana stays whole: it is a name or a loan word, which the dictionary would shred.
    """
    from icu4py.breakers import WordBreaker

    voiced = np.isin(codes, VOICING_MARKS).nonzero()[0]
    kinds[voiced] = kinds[voiced - 1]
    pieces = WordBreaker(_blank(codes, kinds == UNSPACED), "und")
    katakana = np.diff(kinds == KATAKANA).nonzero()[0] + 1
    return np.union1d(np.fromiter(map(len, pieces), np.int64).cumsum()[:-1], katakana)


@cache
def _kinds() -> NDArray[np.uint8]:
    """The kind of every code point."""
    kinds = np.zeros((LAST_PLANE_WITH_LETTERS + 1) << 16, np.uint8)
    characters = str(np.arange(len(kinds), dtype="<u4").data, "utf-32-le", "surrogatepass")
    for kind, pattern in PATTERNS.items():
        for run in regex.finditer(pattern, characters, regex.VERSION1):
            kinds[run.start() : run.end()] = kind
    return kinds
