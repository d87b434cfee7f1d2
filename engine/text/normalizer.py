"""From a token's form to its word: case, Unicode form, stop words, lemmas."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from engine.text import language
from engine.text.options import VocabularyOptions

LONGEST_WORD = 64
# Lower-casing İ leaves a combining dot; the acute is a stress mark wherever NFKC left it standing alone.
_SPELLING = str.maketrans({"’": "'", "\u00ad": None, "\u200d": None, "\u0307": None, "\u0301": None})
_CLITIC = re.compile(r"^(?:[cdjlmnst]|qu|un|[dn]?[ae]ll|sull)'(?=...)|'(?:s|d|m|ll|re|ve)$")
_FIRST_SYLLABARY = "\u0800"
_KANA = re.compile("[ぁ-ゟー]{1,2}")
# English forms whose usual meaning is not their lemma's.
_OWN_LEMMAS = frozenset(["aids", "media", "meeting", "united", "windows", "arms", "goods", "means", "saw"])


def fold(form: str) -> str:
    """One spelling for all the cases and Unicode forms of a word."""
    if form.isascii():
        return form.lower()
    return unicodedata.normalize("NFKC", form).lower().translate(_SPELLING)


@dataclass(frozen=True)
class Normalizer:
    """Reads forms by resolved options. The stop words are its own copy: lists change, models don't."""

    options: VocabularyOptions
    stop_words: Collection[str]

    @classmethod
    def of(cls, options: VocabularyOptions) -> Self:
        """The normalizer for these options, with today's stop lists."""
        words: list[str] = []
        if options.stop_words == "auto":
            # English turns up in text of every other script, where it can't be mistaken for a local word.
            lists = [language.stop_words(code) for code in options.languages]
            words = [word for stop_list in lists for word in stop_list]
            if sum(map(str.isascii, words)) <= len(words) / 2:
                words += language.stop_words("en")
        elif options.stop_words != "none":
            words = options.stop_words
        reader = cls(options, frozenset(map(fold, words)))
        extra = [
            word for form in options.extra_stop_words for word in (fold(form), reader.word(form)) if word
        ]
        return cls(options, frozenset([*reader.stop_words, *extra]))

    def word(self, form: str) -> str | None:
        """The word that this form stands for, or None if it never is one."""
        word = fold(form)
        if "'" in word and word not in self.stop_words:
            word = _CLITIC.sub("", word)
        if word in self.stop_words or not 0 < len(word) <= LONGEST_WORD:
            return None
        if not word[0].isalpha() and "numbers" in self.options.skip:
            return None
        if len(word) <= 2 and self.options.stop_words == "auto" and _is_fragment(word):
            return None
        if len(word) > 2 and word not in _OWN_LEMMAS:
            for table in self._lemmas:
                if lemma := table.get(word) or table.get(word.capitalize()):
                    lemma = lemma.lower()
                    return None if lemma in self.stop_words else lemma
        return word

    @cached_property
    def _lemmas(self) -> list:
        return [language.lemmas(code) for code in self.options.languages] if self.options.lemmatize else []


def _is_fragment(word: str) -> bool:
    """A lone letter of an alphabet, or a Japanese ending; a lone ideograph is a word."""
    return (len(word) == 1 and word < _FIRST_SYLLABARY and word.isalpha()) or bool(_KANA.fullmatch(word))
