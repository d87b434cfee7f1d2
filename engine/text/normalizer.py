"""From a token's form to its term: case, Unicode form, stop words, lemmas.

A term is the key of a word, or STOP and a stop word, or NOTHING for a number or a fragment.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from engine.text.languages import korean
from engine.text.languages.lemmas import lemmatizer
from engine.text.languages.orthography import LONGEST_FORM, Orthography
from engine.text.options import VocabularyOptions
from engine.text.tokens import Cutting
from engine.text.wrapping.finding import Wrapping

Terms = NDArray[np.int32]
STOP = NOTHING = "\0"
LONGEST_WORD = 64
# A lone letter of an alphabet, or a Japanese ending. A lone ideograph or syllable is a word.
_FRAGMENT = re.compile(r"[^\W\d\u0800-\U0010ffff]|[ァ-ー]|[ぁ-ゟー]{1,2}")
# 5G, 3D and 2FA are names; 2nd, 5pm and 3kg are numbers.
_NAME_WITH_DIGIT = re.compile(
    r"[1-9](?!(?:st|nd|rd|th|e|er|ere|eme|[ap]m?|h|hrs?|hours?|mins?|secs?|days?|yrs?|s|x|m|bn|[kmc][gml]|[kmgt]b|ft|lbs?)$)"
    r"[a-z]+"
)


def is_word(term: str) -> bool:
    return not term.startswith(STOP)


@dataclass(frozen=True)
class Normalizer:
    """Turns forms into terms, by resolved options and by what was learned from the training corpus.

    It holds its own copy of the stop words, so that a model reads alike after the bundled lists change.
    """

    options: VocabularyOptions
    stop_words: frozenset[str]
    # The keys of folded forms, in place of their lemmas.
    exceptions: Mapping[str, str] = field(default_factory=dict)
    capitals: Mapping[str, str] = field(default_factory=dict)  # the keys of forms in exactly this case
    stop_phrases: list[list[str]] = field(default_factory=list)  # as terms
    negated: list[str] = field(default_factory=list)  # the keys that are other words after a negation
    boilerplate: list[str] = field(default_factory=list)  # what a model of 0.2.0 has for its wrapping
    by_language: bool = False  # whether the languages' own rules apply, or only those for any language
    korean_stems: bool = False
    wrapping: Wrapping | None = None

    @cached_property
    def orthography(self) -> Orthography:
        return Orthography(self.options.languages if self.by_language else ())

    @cached_property
    def cutting(self) -> Cutting:
        return Cutting(self.boilerplate, chinese=self.by_language, wrapping=self.wrapping)

    def term(self, form: str) -> str:
        """The term of a form, which may be any string."""
        return self.capitals.get(form) or self._terms([form], [self.orthography.fold(form)])[0]

    def word(self, form: str) -> str | None:
        """The key of the word that this form stands for, or None if it never is one."""
        return term if is_word(term := self.term(form)) else None

    def terms(self, forms: list[str]) -> list[str]:
        """`term` of each of these forms from a text."""
        return list(map(self.capitals.get, forms, self._terms(forms, self.orthography.fold_all(forms))))

    def given_terms(self, tokens: list[str]) -> list[str]:
        """Tokens that came in a list are their own terms, unless the options name them as stop words."""
        named = self._named_stop_words
        return [
            token if 0 < len(token) <= LONGEST_FORM and token not in named else NOTHING for token in tokens
        ]

    @cached_property
    def _named_stop_words(self) -> frozenset[str]:
        return frozenset(self.options.named_stop_words)

    @cached_property
    def _lemma(self) -> Callable[[str], str]:
        lemma = lemmatizer(self.options.languages, self.by_language) if self.options.lemmatize else str
        if self.korean_stems:
            return lambda word: korean.stem(word) if korean.HANGUL.search(word) else lemma(word)
        return lemma

    def _terms(self, forms: list[str], folded: list[str]) -> list[str]:
        """The terms of these forms. A stop word keeps its capitals, which mark shouted text."""
        stop_words, own, lemma, key = self.stop_words, self.exceptions.get, self._lemma, self.orthography.key
        shortest_lemma = 1 if self.korean_stems else 3
        terms = []
        for form, word in zip(forms, folded, strict=True):
            if "'" in word and word not in stop_words:
                word = self.orthography.clitics.sub("", word)
            if word in stop_words:
                terms.append(STOP + (word.upper() if len(word) > 1 and form.isupper() else word))
            elif shortest_lemma <= len(word) <= LONGEST_WORD and word[0].isalpha():
                found = own(word) or own(found := lemma(word), found)
                found = found if found.isascii() else key(found)
                terms.append(STOP + word if found in stop_words or not found else found)
            else:
                terms.append(key(word) if self._counts_as_word(word) else NOTHING)
        return terms

    def _counts_as_word(self, word: str) -> bool:
        """Whether a form with no lemma (very short, very long, or starting with a digit) is a word."""
        if not 0 < len(word) <= LONGEST_WORD:
            return False
        if word[0].isalpha():
            return self.options.stop_words != "auto" or not _FRAGMENT.fullmatch(word)
        return "numbers" not in self.options.skip or bool(_NAME_WITH_DIGIT.fullmatch(word))


class TermNumbers(dict[str, int]):
    """Gives each term the next free number."""

    def __missing__(self, term: str) -> int:
        self[term] = number = len(self)
        return number

    def of(self, terms: Iterable[str]) -> Terms:
        """The number of each term. Where many are new, this is twice as fast as looking each up."""
        return np.fromiter(map(self.setdefault, terms, map(len, repeat(self))), np.int32)

    def among(self, terms: Iterable[str]) -> NDArray[np.bool_]:
        """For each number, whether its term is one of these."""
        marked = np.zeros(len(self), bool)
        marked[[self[term] for term in terms if term in self]] = True
        return marked
