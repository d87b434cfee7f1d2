"""Mending typos for the encoder, which takes "crad" for something quite other than "card"."""

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from engine.encoder.encoder import Encoder
from engine.text import Vocabulary
from engine.text.normalizer import is_word

# Only the commonest words are likelier to be misspelt than a rare one is to be meant.
COMMON_WORDS = 500
SHORTEST_TYPO = 4
# In a shorter word, a letter more, less or other often makes another word.
SHORTEST_WITH_ANY_SLIP = 7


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
