"""Where words start and end, in any script."""

from functools import cache, cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from engine.text.folding import unescaped
from engine.text.spans import Pattern, as_array, matches, searchable, within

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
KANA = (0x3041, 0x30FA)
LAST_PLANE_WITH_LETTERS = 3

# Punctuation that belongs to the word round it.
_INNER_PUNCTUATION = [
    Pattern("+", r"\+\+(?<=[A-Za-z]\+\+)(?![\w+])", {0: "+", 1: "[+]", -1: "[A-Za-z]"}),  # C++
    Pattern("#", r"#(?<=\b[A-Za-z]#)(?![\w#])", {0: "#", -1: "[A-Za-z]"}),  # C#
    Pattern("&", r"&(?<=[A-Z]&)(?:amp;)?(?=[A-Z]\b)", {0: "&", -1: "[A-Z]"}),  # R&D
    Pattern(".", r"\.(?=[A-Z](?!\w))(?<=\b[A-Z]\.)", {0: ".", 1: "[A-Z]", -1: "[A-Z]"}),  # U.S
    # IL-6 and covid-19, but not delayed-2 or mid-1990s; and a word that is hyphenated at the end of a line.
    Pattern(
        "-",
        r"-(?<=[^\W\d_]-)(?:(?=\d{1,3}(?!\d))(?:(?<=[A-Z]-)|(?<![^\W\d_]{6}-))"
        r"|(?<=[a-zß-ͯа-ё]-) ?\r?\n[ \t]{0,8}(?=[a-zß-ɏа-ё]))",
        {0: "-", 1: r"[\d \r\n]", -1: "[A-Za-z]"},
    ),
]
_ENTITY = [
    Pattern(";", r"&(?:amp;)?(?:[a-zA-Z]{2,8}|#\d{2,6}|#[xX][0-9a-fA-F]{2,5});", {0: "&", 1: "[a-zA-Z#]"})
]


class Words:
    """The words of a text that has none at either edge: `text[starts[i]:ends[i]]`.

    Without `joins` they are bare runs of letters and digits. With `chinese`, jieba helps ICU to cut Chinese.
    """

    def __init__(self, text: str, joins: bool = True, chinese: bool = True) -> None:
        self.codes = code_points(text)
        self.text = text = searchable(text, self.codes)
        kinds = _kinds().take(self.codes, mode="clip")
        joined_lines = joins and _join(text, kinds)
        self._inside = inside = kinds >= LETTER
        joiners = (kinds == JOINER).nonzero()[0]
        inside[joiners] = (kinds[joiners - 1] == LETTER) & (kinds[joiners + 1] == LETTER)
        edges = (inside[1:] != inside[:-1]).nonzero()[0] + 1
        self.starts, self.ends = edges[::2], edges[1::2]
        spaced = text.isascii() or kinds.max() < UNSPACED
        self._spaces_divide = spaced and not joined_lines
        if not spaced:
            cuts = _dictionary_cuts(self.codes, kinds)
            cuts = _chinese_cuts(self.codes, kinds, cuts) if chinese else cuts
            cuts = cuts[inside[cuts - 1] & inside[cuts]]
            self.starts, self.ends = (np.sort(np.append(edge, cuts)) for edge in (self.starts, self.ends))

    @cached_property
    def forms(self) -> list[str]:
        """Each word as it is written. Splitting is twice as fast as slicing."""
        if self._spaces_divide:
            return _blank(self.codes, self._inside).split()
        return [
            self.text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        ]


def _join(text: str, kinds: NDArray[np.uint8]) -> bool:
    """Marks inner punctuation and the entities of letters as letters. True if a word now spans two lines."""
    joined_lines = False
    for match in matches(_INNER_PUNCTUATION, text):
        kinds[match.start() : match.end()] = LETTER
        joined_lines |= "\n" in match[0]
    for match in matches(_ENTITY, text):
        start, end = match.span()
        character = unescaped(match[0])
        kind = _kinds().take(ord(character), mode="clip") if len(character) == 1 else OTHER
        if kind >= LETTER or (kind == JOINER and kinds[start - 1] == LETTER == kinds[end]):
            kinds[start:end] = LETTER
    return joined_lines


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


def _chinese_cuts(codes: NDArray, kinds: NDArray[np.uint8], cuts: NDArray[np.int64]) -> NDArray[np.int64]:
    """ICU's cuts, overruled wherever jieba knows a word. A document with kana is Japanese, and stays."""
    documents = (codes == 0).cumsum()
    japanese = documents[(codes >= KANA[0]) & (codes <= KANA[1])]
    han = (kinds == UNSPACED) & (codes > KANA[1]) & ~np.isin(documents, japanese, kind="table")
    if not han.any():
        return cuts
    import rjieba

    words = as_array(word[1:] for word in rjieba.tokenize(_blank(codes, han), hmm=False))
    words = words[(words[:, 1] - words[:, 0] > 1) & han[words[:, 0]]]
    return np.union1d(np.delete(cuts, within(words, cuts)), words)


@cache
def _kinds() -> NDArray[np.uint8]:
    """The kind of every code point."""
    kinds = np.zeros((LAST_PLANE_WITH_LETTERS + 1) << 16, np.uint8)
    characters = str(np.arange(len(kinds), dtype="<u4").data, "utf-32-le", "surrogatepass")
    for kind, pattern in PATTERNS.items():
        for run in regex.finditer(pattern, characters, regex.VERSION1):
            kinds[run.start() : run.end()] = kind
    return kinds
