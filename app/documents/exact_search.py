"""Finding a typed word or phrase in the documents' own text."""

import re
from itertools import accumulate, islice
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray

from app.cache.metadata import by_piece
from engine.tagging.offsets import joined
from store.documents import batch_size, texts
from store.tables.corpora import CorpusRow

# These are RE2's patterns, which Arrow matches in time that is linear in the text.
_BORDER = r"[^\pL\pM\pN]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
_START, _END = f"^|{_BORDER}", f"$|{_BORDER}"
# Exports often write punctuation as HTML's entities, and the user sees and types the characters.
_GAP = r"(?:&(?:amp;)?(?:#\w+|amp|nbsp|quot|[lr][sd]quo|[mn]dash|hellip);|[\s\pZ\pP])+"
_APOSTROPHE = "(?:['’]|&(?:amp;)?(?:#0?39|#x27|#8217|apos|rsquo);)"
_SPELLINGS = {"'": _APOSTROPHE, "’": _APOSTROPHE, "&": "&(?:amp;)?"}
_QUOTATION_MARKS = re.compile("""["“”„«»「」]|^['‘](?=.+['’]$)|(?<=\\S)['’]$""")
_SPACED_LETTER = regex.compile(
    r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{scx=Katakana}\p{Hangul}\p{Line_Break=SA}]]", regex.VERSION1
)


def unquoted(phrase: str) -> str:
    """The phrase without its quotation marks, unless it is nothing else."""
    return _QUOTATION_MARKS.sub(" ", phrase.strip()).strip() or phrase.strip()


def documents_containing(corpus: CorpusRow, phrase: str) -> NDArray[np.bool_]:
    """Whether each document has the phrase's words in a row, in any case. A final * stands for any ending."""
    pattern = _pattern(phrase)

    def load(positions: range) -> dict[str, Any]:
        unread, found = map(joined, texts(corpus, positions)), [np.empty(0, bool)]
        while batch := list(islice(unread, batch_size(corpus))):
            matches = pc.match_substring_regex(pa.array(batch, pa.large_string()), pattern)
            found.append(matches.to_numpy(zero_copy_only=False))
        return {"found": np.concatenate(found)}

    return np.concatenate([each["found"] for each in by_piece(corpus, ("phrase", pattern), load)])


def places_of(phrase: str, text: str) -> list[tuple[int, int]]:
    """Where the phrase starts and ends each time that it stands in the text."""
    fenced = pc.replace_substring_regex(text.replace("\0", " "), _pattern(phrase), "\\1\0\\2\0\\3").as_py()
    edges = list(accumulate(map(len, fenced.split("\0"))))
    return list(zip(edges[:-1:2], edges[1::2], strict=True))


def _pattern(phrase: str) -> str:
    """Three groups: what stands before the phrase, the phrase, and what stands after it.

    A word must stand whole, except in the scripts that write no spaces round it.
    """
    phrase = unquoted(phrase)
    stem = phrase.removesuffix("*").strip() or phrase
    spellings = sorted({normalize(form, stem) for form in ("NFC", "NFD")})
    words = "|".join(_GAP.join(map(_word_pattern, spelling.split())) for spelling in spellings)
    start = _START if _SPACED_LETTER.match(phrase[0]) else ""
    end = _END if _SPACED_LETTER.match(phrase[-1]) else ""
    ending = r"[\pL\pM]*" if stem != phrase and _SPACED_LETTER.match(stem[-1]) else ""
    return f"(?i)({start})((?:{words}){ending})({end})"


def _word_pattern(word: str) -> str:
    return "".join(_SPELLINGS.get(character) or re.escape(character) for character in word)
