"""Where a token's term depends on the tokens beside it: negations, stop phrases and shouting."""

import numpy as np
from numpy.typing import NDArray

from engine.text.normalizer import NOTHING, STOP, Normalizer, TermNumbers, Terms, is_word
from engine.text.phrases import SequenceFinder
from engine.text.tokens import APART, Gaps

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
_PADDING = np.zeros(2, np.uint8)
_NEGATION, _BRIDGE, _SHOUTED, _ACRONYM = 1, 2, 4, 8


class NeighbourRules:
    """Applies a normalizer's stop phrases, acronyms and negations to terms that are numbered by `numbers`.

    It adds the terms that those rules need to `numbers`.
    """

    def __init__(self, normalizer: Normalizer, numbers: TermNumbers) -> None:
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
        self._stop_phrases = SequenceFinder(normalizer.stop_phrases, numbers)
        self._numbers, self._nothing = numbers, numbers[NOTHING]
        self._negated = dict(zip(plain.tolist(), negated.tolist(), strict=True))
        # One entry more, for any term that is numbered later.
        self._roles = np.zeros(len(numbers) + 1, np.uint8)
        for role, terms in having.items():
            self._roles[terms] |= role

    def read(self, terms: Terms, gaps: Gaps) -> Terms:
        """The terms as their neighbours make them. The array is changed in place."""
        for start, end, _ in self._stop_phrases.find(terms, gaps):
            terms[start:end] = self._nothing
        roles = self._roles.take(terms, mode="clip")
        present = int(np.bitwise_or.reduce(roles))
        if present & _ACRONYM and present & _SHOUTED:  # `US` is `us` in `TELL US`.
            at = (roles == _ACRONYM).nonzero()[0]
            padded, joined = _padded(roles), _padded(gaps) != APART
            beside = padded[at - 1] * joined[at] | padded[at + 1] * joined[at + 1]
            terms[at[beside & _SHOUTED > 0]] = self._nothing
        if present & _NEGATION and self._negated:
            at = _after_negations(roles, gaps)
            terms[at] = [self._negated.get(term, term) for term in terms[at].tolist()]
        return terms

    def often_negated(self, terms: Terms, gaps: Gaps) -> list[str]:
        """The keys of the words that these tokens negate often, but not always."""
        negated = np.bincount(terms[_after_negations(self._roles.take(terms, mode="clip"), gaps)])
        counts, names = np.bincount(terms)[: len(negated)], list(self._numbers)
        often = (negated >= np.maximum(NEGATED_SHARE * counts, NEGATED_TOKENS)) & (negated < counts)
        return [names[term] for term in np.flatnonzero(often) if is_word(names[term])]


def _after_negations(roles: NDArray[np.uint8], gaps: Gaps) -> NDArray[np.intp]:
    roles, joined = _padded(roles), _padded(gaps) != APART
    at = (roles & _NEGATION > 0).nonzero()[0] + 1
    at += (roles[at] & _BRIDGE > 0) & joined[at]
    return at[joined[at]]


def _padded(values: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """With two zeros after the last token's value, so that looking round a token is safe."""
    return np.concatenate([values, _PADDING])
