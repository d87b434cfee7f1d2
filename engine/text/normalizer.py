"""From a token's form to its word: case, Unicode form, stop words, lemmas."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from engine.text import language
from engine.text.folding import fold, fold_all
from engine.text.lemmas import lemmatizer
from engine.text.options import VocabularyOptions
from engine.text.spellings import spellings

LONGEST_WORD = 64
_CLITIC = re.compile(r"^(?:[cdjlmnst]|qu|un|[dn]?[ae]ll|sull)'(?=...)|'(?:s|d|m|ll|re|ve)$")
# A lone letter of an alphabet, or a Japanese ending. A lone ideograph or syllable is a word.
_FRAGMENT = re.compile(r"[^\W\d\u0800-\U0010ffff]|[ァ-ー]|[ぁ-ゟー]{1,2}")


@dataclass(frozen=True)
class Normalizer:
    """Reads forms by resolved options. The stop words are its own copy: lists change, models don't."""

    options: VocabularyOptions
    stop_words: frozenset[str]
    spellings: Mapping[str, str]

    @classmethod
    def of(cls, options: VocabularyOptions, counts: Mapping[str, int]) -> Self:
        """The normalizer for a corpus with these counts of its frequent forms."""
        own = spellings(counts, options.languages) if options.lemmatize else {}
        plain = cls(options, frozenset(map(fold, _stop_list(options))), own)
        extra = [word for form in options.extra_stop_words for word in (fold(form), plain.word(form)) if word]
        return replace(plain, stop_words=plain.stop_words.union(extra))

    def word(self, form: str) -> str | None:
        """The word that this form stands for, or None if it never is one."""
        return self._words([fold(form)])[0]

    def words(self, forms: list[str]) -> list[str | None]:
        """`word` of each of these written forms."""
        return self._words(fold_all(forms))

    def _words(self, folded: list[str]) -> list[str | None]:
        options, stop_words, own = self.options, self.stop_words, self.spellings.get
        lemma = lemmatizer(options.languages) if options.lemmatize else str
        numbers, fragments = "numbers" not in options.skip, options.stop_words != "auto"
        words: list[str | None] = []
        for word in folded:
            if "'" in word and word not in stop_words:
                word = _CLITIC.sub("", word)
            if word in stop_words or not 0 < len(word) <= LONGEST_WORD or not (numbers or word[0].isalpha()):
                words.append(None)
            elif len(word) <= 2:
                words.append(word if fragments or not _FRAGMENT.fullmatch(word) else None)
            else:
                word = own(word) or own(found := lemma(word), found)
                words.append(None if word in stop_words else word)
        return words


def _stop_list(options: VocabularyOptions) -> list[str]:
    if options.stop_words != "auto":
        return [] if options.stop_words == "none" else options.stop_words
    words = [word for code in options.languages for word in language.stop_words(code)]
    # English turns up in text of every other script, where it can't be mistaken for a local word.
    is_latin = sum(map(str.isascii, words)) > len(words) / 2
    return words if is_latin else [*words, *language.stop_words("en")]
