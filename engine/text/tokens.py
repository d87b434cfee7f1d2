"""Cuts documents into tokens, in any script. Training and serving both read text through `scan`."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, chain, compress, count
from typing import Literal, NamedTuple, Self

import numpy as np
import regex
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.text.languages.orthography import unescaped
from engine.text.noise import noise_spans
from engine.text.non_answers import is_non_answer
from engine.text.packed_offsets import pack
from engine.text.spans import Pattern, Spans, as_array, matches, within
from engine.text.wrapping.finding import Wrapping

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
    Pattern("+", r"\+\+(?<=[A-Za-z]\+\+)(?![\w+])"),  # C++
    Pattern("#", r"#(?<=\b[A-Za-z]#)(?![\w#])"),  # C#
    Pattern("&", r"&(?<=[A-Z]&)(?:amp;)?(?=[A-Z]\b)"),  # R&D
    Pattern(".", r"\.(?=[A-Z](?!\w))(?<=\b[A-Z]\.)"),  # U.S
    # IL-6 and covid-19, but not delayed-2 or mid-1990s; and a word that is hyphenated at the end of a line.
    Pattern(
        "-",
        r"-(?<=[^\W\d_]-)(?:(?=\d{1,3}(?!\d))(?:(?<=[A-Z]-)|(?<![^\W\d_]{6}-))"
        r"|(?<=[a-zß-ͯа-ё]-) ?\r?\n[ \t]{0,8}(?=[a-zß-ɏа-ё]))",
    ),
]
_ENTITY = [Pattern(";", r"&(?:amp;)?(?:[a-zA-Z]{2,8}|#\d{2,6}|#[xX][0-9a-fA-F]{2,5});")]


class WrittenTokens:
    """The tokens of a text: token i is `text[starts[i]:ends[i]]`. The text must not start or end in one.

    With `joins`, inner punctuation stays in a token (`C++`, `IL-6`); without, a token is a run of letters and
    digits. With `chinese`, jieba helps ICU to cut Chinese.
    """

    def __init__(self, text: str, joins: bool = True, chinese: bool = True) -> None:
        self.text, self.codes = text, code_points(text)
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
        """Each token as it is written. Splitting is twice as fast as slicing."""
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
    """The text as an array with one number for each character."""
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


Gaps = NDArray[np.uint8]
Text = str | list[str]
Borders = Literal["document", "paragraph", "sentence"]

# A batch is scanned as one string, small enough for its arrays to stay in cache.
BATCH_CHARACTERS = 1 << 17
SEPARATOR = "\n\0\n"

_PARAGRAPH_END = r"\n[^\S\n]*+\n|\r\r|\u2029|[.!?…。！？][\"'”»)」]?[^\S\n]*+\n"
_SENTENCE_END = r"(?:[!?…]|\.(?<!\b[A-ZА-Я]\.)(?<!\b(?:Mr|Ms|Dr|St)\.)(?<!\bMrs\.))[\"'”’»)\]]*+\s|[。！？।؟]"
ENDS = {"paragraph": re.compile(_PARAGRAPH_END), "sentence": re.compile(f"{_PARAGRAPH_END}|{_SENTENCE_END}")}
_NOTHING = np.empty(0, np.int64)

# What stands between a token and the one before it. Tokens that are APART are in no phrase together.
APART, SPACE, HYPHEN, NO_GAP = range(4)
_GAPS = np.zeros(0x2013, np.uint8)
_GAPS[[*map(ord, " \n\u00a0")]], _GAPS[[*map(ord, "-\u2010\u2011")]] = SPACE, HYPHEN


@dataclass(frozen=True)
class Cutting:
    """A model's own rules for cutting text into tokens.

    `wrapping` is noise, and so are the sentences of `boilerplate`, which a model of 0.2.0 has in its place.
    `chinese` lets jieba help with Chinese.
    `bare` cuts as 0.1.0 did, for the tags that it stored: a token is a run of letters, and a whole domain
    name or citing line is noise.
    """

    boilerplate: Sequence[str] = ()
    bare: bool = False
    chinese: bool = True
    wrapping: Wrapping | None = None


USUAL = Cutting()


@dataclass(frozen=True)
class GivenTokens:
    """The tokens of documents that came as lists. They count as joined by single spaces."""

    forms: list[str]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


class Messages(NamedTuple):
    """The arrays of these names in a `Corpus`."""

    unanswered: NDArray[np.bool_]
    margins: NDArray[np.int32]

    @classmethod
    def whole(cls, texts: int) -> Self:
        """Those of so many texts that are all message."""
        return cls(np.zeros(texts, bool), np.zeros((texts, 2), np.int32))


@dataclass(frozen=True)
class Scan:
    """The tokens of a batch of documents that are all strings or all lists.

    Positions count in the joined batch, where the documents start at `origins`.
    `offsets`, `borders` and `muted` are token indexes; the muted tokens are those that lie in noise.
    """

    texts: list[Text]
    tokens: WrittenTokens | GivenTokens
    origins: NDArray[np.int64]
    offsets: NDArray[np.int64]
    borders: NDArray[np.int64] | None
    muted: NDArray[np.int64]
    messages: Messages

    def gaps(self) -> NDArray[np.uint8]:
        """What stands before each token. Muted tokens and given ones stand apart."""
        gaps = np.zeros(len(self.tokens.starts) + 1, np.uint8)
        if isinstance(self.tokens, WrittenTokens):
            ends = self.tokens.ends[:-1]
            widths = self.tokens.starts[1:] - ends
            gaps[1:-1] = _GAPS.take(self.tokens.codes.take(ends), mode="clip") * (widths == 1)
            gaps[1:-1][widths == 0] = NO_GAP
            gaps[self.muted] = gaps[self.muted + 1] = APART
        return gaps[:-1]

    def corpus(self, ids: NDArray[np.int32]) -> Corpus:
        """A corpus of all the batch's tokens, from an id for each. Muted ids are set to NO_WORD in place."""
        ids[self.muted] = NO_WORD
        starts = self.tokens.starts - self.origins[:-1].repeat(self.offsets[1:] - self.offsets[:-1])
        places = pack(starts, self.tokens.ends - self.tokens.starts)
        gap = len(SEPARATOR) if isinstance(self.tokens, WrittenTokens) else 1
        characters = np.maximum(self.origins[1:] - self.origins[:-1] - gap, 0).astype(np.int32)
        return Corpus(
            ids, self.offsets, self.borders, places=places, characters=characters, **self.messages._asdict()
        )


def scan(
    texts: Iterable[Text], skip: Collection[str], borders: Borders, cutting: Cutting = USUAL
) -> Iterator[Scan]:
    """The documents' tokens, batch by batch."""
    for batch in _batches(texts):
        yield (
            _scan_strings(batch, skip, borders, cutting)
            if isinstance(batch[0], str)
            else _scan_lists(batch, borders)
        )


def blanked(texts: list[str], skip: Collection[str], cutting: Cutting) -> list[str]:
    """The texts with a space for each character of noise."""
    blank = []
    for batch in _batches(texts):
        joined, origins = _joined(batch)
        codes = code_points(joined)
        joined = _without(codes, _noise(batch, joined, codes, origins, skip, cutting)[0])
        blank += [joined[start : start + len(text)] for start, text in zip(origins, batch, strict=False)]
    return blank


def _noise(
    texts: list[str], joined: str, codes: NDArray, origins: NDArray, skip: Collection[str], cutting: Cutting
) -> tuple[Spans, Messages]:
    """All the noise of a batch, and what it leaves of each text. A non-answer is noise from end to end."""
    noise = noise_spans(joined, codes, skip, cutting.boilerplate, cutting.bare)
    wrapped = [*map(cutting.wrapping.spans, texts)] if cutting.wrapping else []
    wrapping, said, messages = as_array(chain.from_iterable(wrapped)), texts, Messages.whole(len(texts))
    if len(wrapping):
        wrapping += origins[:-1].repeat([*map(len, wrapped)])[:, None]
        unwrapped, said = _without(codes, wrapping), list(texts)
        for number in compress(count(), wrapped):
            own = unwrapped[origins[number] : origins[number] + len(texts[number])]
            messages.margins[number] = len(own) - len(own.lstrip()), len(own) - len(own.rstrip())
            # A text that is all wrapping declines to answer, as a dot does.
            said[number] = own.strip() or "."
    if "non_answers" in skip:
        messages.unanswered[:] = [*map(is_non_answer, said)]
    whole = np.stack([origins[:-1], origins[1:] - len(SEPARATOR)], 1)[messages.unanswered]
    return np.concatenate([noise, wrapping, whole]), messages


def _without(codes: NDArray, spans: Spans) -> str:
    """The text with spaces in these spans."""
    codes = codes.copy()
    for start, end in spans.tolist():
        codes[start:end] = ord(" ")
    return from_code_points(codes)


def _batches(texts: Iterable[Text]) -> Iterator[list]:
    batch: list[Text] = []
    size = 0
    for text in texts:
        if batch and (size > BATCH_CHARACTERS or isinstance(text, str) != isinstance(batch[0], str)):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text) + len(SEPARATOR)
    if batch:
        yield batch


def _joined(texts: list[str]) -> tuple[str, NDArray[np.int64]]:
    """The texts as one string, and where each starts in it."""
    origins = accumulate((len(text) + len(SEPARATOR) for text in texts), initial=len(SEPARATOR))
    return SEPARATOR.join(["", *texts, ""]), np.array([*origins])


def _scan_strings(texts: list, skip: Collection[str], borders: Borders, cutting: Cutting) -> Scan:
    joined, origins = _joined(texts)
    tokens = WrittenTokens(joined, not cutting.bare, cutting.chinese)
    inner = None
    if borders != "document":
        inner = tokens.starts.searchsorted([end.end() for end in ENDS[borders].finditer(joined)])
    noise, messages = _noise(texts, joined, tokens.codes, origins, skip, cutting)
    muted = within(noise, tokens.starts)
    return Scan(texts, tokens, origins, tokens.starts.searchsorted(origins), inner, muted, messages)


def _scan_lists(texts: list, borders: Borders) -> Scan:
    forms = list(chain.from_iterable(texts))
    edges = np.append(0, (np.fromiter(map(len, forms), np.int64, len(forms)) + 1).cumsum())
    offsets = np.array([*accumulate(map(len, texts), initial=0)])
    inner = None if borders == "document" else _NOTHING
    tokens = GivenTokens(forms, edges[:-1], edges[1:] - 1)
    return Scan(texts, tokens, edges[offsets], offsets, inner, _NOTHING, Messages.whole(len(texts)))


# In place of a word's id: a stop word, a number or noise; and a word that the vocabulary lacks.
NO_WORD, UNKNOWN = -1, -2


def known_tokens(every: Corpus) -> Corpus:
    """The corpus less its NO_WORD and UNKNOWN tokens, and less the borders that then divide nothing."""
    kept = (every.words >= 0).nonzero()[0]
    offsets = kept.searchsorted(every.offsets)
    borders = None if every.borders is None else np.setdiff1d(kept.searchsorted(every.borders), offsets)
    unknown_before = (every.words == UNKNOWN).nonzero()[0].searchsorted(every.offsets)
    unknown = (unknown_before[1:] - unknown_before[:-1]).astype(np.int32)
    unknown = unknown if every.unknown is None else unknown + every.unknown
    places = None if every.places is None else every.places[kept]
    repeated = None if every.repeated is None else every.repeated[kept]
    kept_arrays = every.words[kept], offsets, borders, unknown, None, places, repeated, every.characters
    return Corpus(*kept_arrays, unanswered=every.unanswered, margins=every.margins)
