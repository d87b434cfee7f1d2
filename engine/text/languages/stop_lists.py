"""Stop words by language, and which languages a text is in."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from engine.text.languages.orthography import NEUTRAL

FIRST_CLASS = ["en", "ru"]
OWN_LISTS = files("engine.text.languages") / "stop_words"
TELLING_FORMS = 4_000
# Function words make up 25 to 60% of running text in their own language.
MAIN_LANGUAGE_SHARE = 0.05
FURTHER_LANGUAGE_SHARE = 0.03
FURTHER_LANGUAGE_WORDS = 15
# These languages join their function words to other words, and are better told by their letters.
_OWN_LETTERS = {"ko": re.compile("[가-힣]"), "tr": re.compile("[ığ]")}


@cache
def known_languages() -> frozenset[str]:
    """The codes of the languages that have a stop list."""
    import stopwordsiso

    return frozenset(stopwordsiso.langs())


@cache
def stop_words(language: str) -> frozenset[str]:
    """The function words of a language: our own list, or else the public one."""
    import stopwordsiso

    own = OWN_LISTS / f"{language}.txt"
    if own.is_file():
        return frozenset(own.read_text("utf-8").split())
    return frozenset(word.lower() for word in stopwordsiso.stopwords(language))


def detect(written: Mapping[str, int]) -> list[str]:
    """The languages whose stop words explain these falling counts of forms, the main one first."""
    counts: Counter[str] = Counter()
    for word, count in zip(NEUTRAL.fold_all([*written][:TELLING_FORMS]), written.values(), strict=False):
        counts[word] = counts.get(word, 0) + count
    total = sum(counts.values())
    hits = {
        code: set(filter(_is_telling, counts.keys() & stop_words(code)))
        for code in sorted(known_languages(), key=lambda code: (code not in FIRST_CLASS, code))
    }
    found: list[str] = []
    while True:
        best = max(hits, key=lambda code: sum(counts[word] for word in hits[code]))
        words = hits[best]
        share, variety = (
            (FURTHER_LANGUAGE_SHARE, FURTHER_LANGUAGE_WORDS) if found else (MAIN_LANGUAGE_SHARE, 2)
        )
        if len(words) < variety or sum(counts[word] for word in words) < share * total:
            return found + [code for code in _by_letters(counts) if code not in found]
        found.append(best)
        hits = {code: others - words for code, others in hits.items()}


def _by_letters(counts: Counter[str]) -> list[str]:
    words, least = [word for word in counts if not word.isascii()], MAIN_LANGUAGE_SHARE * counts.total()
    return [
        code
        for code, letters in _OWN_LETTERS.items()
        if sum(counts[word] for word in filter(letters.search, words)) > least
    ]


def _is_telling(word: str) -> bool:
    """Some lists hold digits and the whole Latin alphabet, which any language has."""
    return not (word.isascii() and (len(word) == 1 or word.isdigit()))
