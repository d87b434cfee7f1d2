"""Where a token's term depends on the tokens beside it: negations, stop phrases and shouting."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.text.normalizer import NOTHING, STOP, Normalizer, is_word
from engine.text.scan import APART

Terms = NDArray[np.int32]
Gaps = NDArray[np.uint8]

NOT = "not "
NEGATIONS = {
    "en": "not no never cannot can't cant couldn't didn't didnt doesn't doesnt don't dont hadn't hasn't "
    "haven't isn't isnt aren't wasn't weren't won't wouldn't",
    "de": "nicht nie kein keine keinen keinem keiner",
    "fr": "pas jamais aucun aucune",
    "es": "no nunca ningún ninguna",
    "pt": "não nunca nenhum nenhuma",
    "it": "non mai nessun nessuna",
    "nl": "niet nooit geen",
    "ru": "не нет",
    "zh": "不 没 没有",
}
# A negation reaches over one of these: `not been paid`, `not very good`.
BRIDGES = [
    "be",
    "been",
    "being",
    "very",
    "really",
    "even",
    "yet",
    "so",
    "sehr",
    "très",
    "muy",
    "muito",
    "molto",
    "очень",
]
# A negated word is a word of its own if it has this many tokens, and this share of the plain word's.
NEGATED_TOKENS, NEGATED_SHARE = 5, 0.1
_NEGATION, _BRIDGE, _SHOUTED, _ACRONYM = 1, 2, 4, 8


class Numbers(dict[str, int]):
    """Gives each term the next free number."""

    def __missing__(self, term: str) -> int:
        self[term] = number = len(self)
        return number

    def of(self, terms: Iterable[str]) -> Terms:
        return np.fromiter(map(self.__getitem__, terms), np.int32)


class Sequences:
    """Finds runs of terms that no punctuation divides."""

    def __init__(self, sequences: Iterable[Sequence[str]], numbers: Numbers) -> None:
        self._indexes = {tuple(map(numbers.__getitem__, terms)): n for n, terms in enumerate(sequences)}
        self._lengths = sorted({len(terms) for terms in self._indexes}, reverse=True)
        self._openings = np.array(
            sorted({first << 32 | second for first, second, *_ in self._indexes}), np.int64
        )

    def find(self, terms: Terms, gaps: Gaps) -> Iterator[tuple[int, int, int]]:
        """The start, the end and the index of each, from left to right; the longest wins."""
        if not self._indexes:
            return
        pairs = terms[:-1].astype(np.int64) << 32 | terms[1:]
        opens = self._openings.take(self._openings.searchsorted(pairs), mode="clip") == pairs
        starts, end = opens.nonzero()[0].tolist(), 0
        listed, between = (terms.tolist(), gaps.tobytes()) if starts else ([], b"")
        for start in starts:
            for stop in (min(start + length, len(listed)) for length in self._lengths if start >= end):
                index = self._indexes.get(tuple(listed[start:stop]))
                if index is not None and APART not in between[start + 1 : stop]:
                    yield start, (end := stop), index


class Neighbours:
    """A normalizer's rules for numbered terms. It adds the terms that they need to `numbers`."""

    def __init__(self, normalizer: Normalizer, numbers: Numbers) -> None:
        languages = ["en"] if normalizer.options.language == "und" else normalizer.options.languages
        negations = [word for code in languages for word in NEGATIONS.get(code, "").split()]
        acronyms = [key for key in normalizer.capitals.values() if key.isupper()]
        shouted = [word.upper() for word in sorted(normalizer.stop_words)] if acronyms else []
        having = {
            _NEGATION: numbers.of(STOP + form for word in negations for form in (word, word.upper())),
            _BRIDGE: numbers.of(STOP + form for word in BRIDGES for form in (word, word.upper())),
            _SHOUTED: numbers.of(STOP + word for word in shouted if word.isupper()),
            _ACRONYM: numbers.of(acronyms),
        }
        plain, negated = numbers.of(normalizer.negated), numbers.of(NOT + key for key in normalizer.negated)
        self._stop_phrases = Sequences(normalizer.stop_phrases, numbers)
        self._numbers, self._nothing = numbers, numbers[NOTHING]
        self._negated = dict(zip(plain.tolist(), negated.tolist(), strict=True))
        self._has_acronyms = bool(acronyms)
        # One entry more, for any term that is numbered later.
        self._roles = np.zeros(len(numbers) + 1, np.uint8)
        for role, terms in having.items():
            self._roles[terms] |= role

    def read(self, terms: Terms, gaps: Gaps) -> Terms:
        """Overwrites each term with the one that it is in its place."""
        for start, end, _ in list(self._stop_phrases.find(terms, gaps)):
            terms[start:end] = self._nothing
        if self._has_acronyms or self._negated:
            roles, joined = self._roles_and_joins(terms, gaps)
            at = (roles & _ACRONYM).nonzero()[0]
            if len(at):  # `US` is `us` in `TELL US`.
                beside = roles[at - 1] * joined[at] | roles[at + 1] * joined[at + 1]
                terms[at[beside & _SHOUTED > 0]] = self._nothing
            at = _after_negations(roles, joined)
            terms[at] = [self._negated.get(term, term) for term in terms[at].tolist()]
        return terms

    def often_negated(self, terms: Terms, gaps: Gaps) -> list[str]:
        """The keys of the words that these tokens negate often enough to tell the two apart."""
        negated = np.bincount(terms[_after_negations(*self._roles_and_joins(terms, gaps))])
        least = np.maximum(NEGATED_SHARE * np.bincount(terms)[: len(negated)], NEGATED_TOKENS)
        names = list(self._numbers)
        return [names[term] for term in np.flatnonzero(negated >= least) if is_word(names[term])]

    def _roles_and_joins(self, terms: Terms, gaps: Gaps) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """Both have two blank entries after the last token's, so that looking ahead is safe."""
        roles, joined = np.zeros(len(terms) + 2, np.uint8), np.zeros(len(terms) + 2, bool)
        roles[:-2], joined[:-2] = self._roles.take(terms, mode="clip"), gaps
        return roles, joined


def _after_negations(roles: NDArray[np.uint8], joined: NDArray[np.bool_]) -> NDArray[np.intp]:
    at = (roles & _NEGATION > 0).nonzero()[0] + 1
    at += (roles[at] & _BRIDGE > 0) & joined[at]
    return at[joined[at]]
