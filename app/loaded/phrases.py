"""The documents whose text holds a word or a phrase, whether or not a model knows its words."""

import re
from itertools import islice
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray

from app.loaded.stored import remembered
from engine.tagging.offsets import joined
from store.documents import batch_size, texts
from store.tables.corpora import CorpusRow

# These are RE2's patterns, which Arrow matches in time that is linear in the text.
_BORDER = r"[^\pL\pM\pN]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
_START, _END = f"(?:^|{_BORDER})", f"(?:$|{_BORDER})"
_GAP = r"[\s\pZ\pP]+"
_SPACED_LETTER = regex.compile(
    r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{scx=Katakana}\p{Hangul}\p{Line_Break=SA}]]", regex.VERSION1
)


def holding(corpus: CorpusRow, phrase: str) -> NDArray[np.bool_]:
    """Whether each document has the phrase's words in a row, in any case. A final * stands for any ending."""
    pattern = _pattern(phrase)

    def load() -> dict[str, Any]:
        unread, found = map(joined, texts(corpus)), [np.empty(0, bool)]
        while batch := list(islice(unread, batch_size(corpus))):
            matches = pc.match_substring_regex(pa.array(batch, pa.large_string()), pattern, ignore_case=True)
            found.append(matches.to_numpy(zero_copy_only=False))
        return {"found": np.concatenate(found)}

    return remembered((corpus.folder, "phrase", pattern), load)["found"]


def _pattern(phrase: str) -> str:
    """A word must stand whole, except in the scripts that write no spaces round it."""
    phrase = phrase.strip()
    stem = phrase.removesuffix("*").strip() or phrase
    spellings = sorted({normalize(form, stem) for form in ("NFC", "NFD")})
    words = "|".join(_GAP.join(map(re.escape, spelling.split())) for spelling in spellings)
    start = _START if _SPACED_LETTER.match(phrase[0]) else ""
    end = _END if _SPACED_LETTER.match(phrase[-1]) else ""
    return start + "(?:" + re.sub("['’]", "['’]", words) + ")" + end
