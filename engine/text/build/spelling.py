"""Spells each word as its corpus does: `AWS`, `iPhone`, and `united` where nobody writes `unite`."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from operator import eq

import numpy as np
from numpy.typing import NDArray

from engine.text.build.tally import Tally
from engine.text.languages import korean
from engine.text.languages.orthography import Orthography, as_read
from engine.text.neighbour_rules import BRIDGES, NOT
from engine.text.normalizer import Normalizer, TermNumbers, Terms
from engine.text.tokens import APART, HYPHEN, NO_GAP, SPACE, Gaps

# A lemma is shown if the corpus writes it at least this often, as a share of the word's commonest form.
LEMMA_SHARE = 0.1
# Capitals say nothing where this share of the tokens has them: in headlines, or in telegrams.
MOSTLY = 0.6
BETWEEN = {APART: "", SPACE: " ", HYPHEN: "-", NO_GAP: ""}


@dataclass(frozen=True)
class TokenSample:
    """Some of a corpus's tokens: their forms among `written`, their terms among `names`, and their gaps."""

    forms: NDArray[np.int32]
    terms: Terms
    gaps: Gaps
    written: list[str]
    names: list[str]
    numbers: TermNumbers  # of the names

    def text(self, start: int, end: int, orthography: Orthography) -> str:
        """These tokens as they would be listed, with no clitic at either end."""
        first, *inner, last = map(self.written.__getitem__, self.forms[start:end].tolist())
        forms = [orthography.written(first), *map(as_read, inner), as_read(last).removesuffix("'s")]
        gaps = [APART, *self.gaps[start + 1 : end].tolist()]
        return "".join(BETWEEN[gap] + form for gap, form in zip(gaps, forms, strict=True))


def spell_forms(keys: list[str], tally: Tally, normalizer: Normalizer) -> list[str]:
    """The spelling of each key, from the counts of its forms, whose column `word` has its index.

    A capital counts only inside a clause, and there by half.
    """
    orthography, forms = normalizer.orthography, tally.names.tolist()
    words, opening, inner = tally["word"], tally["opening"], tally["inner"]
    tokens = opening + inner
    folded = [word if word.isascii() else orthography.key(word) for word in orthography.fold_all(forms)]
    is_lemma = np.fromiter(map(eq, folded, map(keys.__getitem__, words.tolist())), bool, len(forms))
    is_title = np.fromiter(map(str.istitle, forms), bool, len(forms))
    is_upper = np.fromiter(map(str.isupper, forms), bool, len(forms))
    is_title &= ~is_upper

    commonest = np.zeros(len(keys), np.int64)
    np.maximum.at(commonest, words, tokens)
    lemma_is_used = np.bincount(words, tokens * is_lemma, len(keys)) >= LEMMA_SHARE * commonest
    weights = np.where(is_title, inner / 2, tokens) + 0.1
    best = heaviest(words, weights * (is_lemma == lemma_is_used[words]))

    if "de" in normalizer.options.languages:
        needless_capitals = np.zeros(len(forms), bool)
    else:
        needless_capitals = is_title & ((inner == 0) | (inner @ is_title > MOSTLY * inner.sum()))
    needless_capitals |= is_upper & (tokens @ is_upper > MOSTLY * tokens.sum())
    spelled = keys.copy()
    for word, form, lower in zip(
        words[best].tolist(), best.tolist(), needless_capitals[best].tolist(), strict=True
    ):
        if forms[form] != keys[word] and not (normalizer.korean_stems and korean.HANGUL.search(forms[form])):
            written = orthography.written(forms[form])
            spelled[word] = orthography.lower(written) if lower else written
    return spelled


def spell_negations(sample: TokenSample, normalizer: Normalizer) -> dict[str, str]:
    """The spellings of the negated words by their keys: `not working`, `no response`."""
    at = np.flatnonzero(sample.numbers.among(NOT + key for key in normalizer.negated).take(sample.terms))
    variants = sample.forms[at - 1].astype(np.int64) << 32 | sample.forms[at]
    _, first, counts = np.unique(variants, return_index=True, return_counts=True)
    spelled = {}
    for token in at[first[heaviest(sample.terms[at[first]], counts)]].tolist():
        is_bridged = sample.names[sample.terms[token - 1]][1:].lower() in BRIDGES
        text = sample.text(token - 1 - is_bridged, token + 1, normalizer.orthography)
        lowered = len(text) if text.isupper() else 1
        spelled[sample.names[sample.terms[token]]] = (
            normalizer.orthography.lower(text[:lowered]) + text[lowered:]
        )
    return spelled


def distinct(spelled: list[str], keys: list[str], reserved: Collection[str]) -> list[str]:
    """The spellings, but the key wherever two words would read alike or a spelling is `reserved`."""
    while True:
        uses = Counter([*spelled, *reserved])
        settled = [key if uses[word] > 1 else word for word, key in zip(spelled, keys, strict=True)]
        if settled == spelled:
            return settled
        spelled = settled


def heaviest(groups: NDArray[np.integer], weights: NDArray) -> NDArray[np.intp]:
    """For each group that occurs, in order, the index of its member with the most weight."""
    most = np.zeros(groups.max(initial=0) + 1, weights.dtype)
    np.maximum.at(most, groups, weights)
    leading = np.flatnonzero(weights == most[groups])
    return leading[np.unique(groups[leading], return_index=True)[1]]
