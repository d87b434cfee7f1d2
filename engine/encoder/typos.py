"""Mending typos, which an encoder would cut into word pieces that mean something else."""

import re
from functools import cache

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from engine.encoder.encoder import Encoder
from engine.means import Integers
from engine.text import Tokens, Vocabulary
from engine.text.normalizer import is_word

# Only the commonest words are likelier to be misspelt than a rare one is to be meant.
COMMON_WORDS = 500
SHORTEST_TYPO = 4
# In a shorter word, a letter more, less or other often makes another word.
SHORTEST_WITH_ANY_SLIP = 7


def without_typos(
    clauses: list[str], tokens: Tokens, holding: Integers, vocabulary: Vocabulary, encoder: Encoder
) -> list[str]:
    """The clauses with the intended word for each typo. `holding` has the clause of each token."""
    intended, mended = cache(lambda form: intended_word(form, vocabulary, encoder)), list(clauses)
    for token in np.flatnonzero(tokens.words < 0).tolist():
        if word := intended(form := tokens.forms[token]):
            clause = holding[token]
            mended[clause] = word.join(re.split(rf"\b{form}\b", mended[clause]))
    return mended


def intended_word(form: str, vocabulary: Vocabulary, encoder: Encoder) -> str | None:
    """The common word that an unknown form is one slip away from, unless the encoder knows the form."""
    typed = form.lower()
    if len(typed) < SHORTEST_TYPO or not typed.isalpha() or not is_word(vocabulary.normalizer.term(form)):
        return None
    near = extract(typed, vocabulary.words[:COMMON_WORDS], scorer=OSA.distance, score_cutoff=1)
    for word, _, _ in near:
        is_swap_or_doubling = set(word) == set(typed)
        if word[0] == typed[0] and (is_swap_or_doubling or len(word) >= SHORTEST_WITH_ANY_SLIP):
            return None if encoder.knows(typed) else word
    return None
