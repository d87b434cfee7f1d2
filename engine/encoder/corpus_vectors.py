"""Adding an encoder's vectors to the tokens of some texts, which it reads without noise and typos."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from engine.corpus.arrays import Corpus, Vectors
from engine.corpus.parts import TextParts
from engine.encoder.clauses import vectors_of
from engine.encoder.encoder import Encoder
from engine.text import Text, Tokens, Vocabulary, without_noise
from engine.text.normalizer import is_word
from engine.threads import cancelling_pool

BATCH_CHARACTERS = 1 << 15


def with_vectors(tokens: Tokens, texts: list[Text], vocabulary: Vocabulary, encoder: Encoder) -> Tokens:
    """The encoder reads each text without its noise and typos, and given tokens as joined by spaces."""
    plain = without_noise([text if isinstance(text, str) else " ".join(text) for text in texts], vocabulary)
    mended, starts = _mended(plain, tokens, vocabulary, encoder)
    vectors = vectors_of(encoder, mended, starts[tokens.words >= 0], tokens.corpus.offsets)
    return replace(tokens, corpus=replace(tokens.corpus, vectors=vectors))


def _mended(
    texts: list[str], tokens: Tokens, vocabulary: Vocabulary, encoder: Encoder
) -> tuple[list[str], np.ndarray]:
    """The texts without typos, and where the tokens start in them."""
    intended = cache(lambda form: intended_word(form, vocabulary, encoder))
    mended, starts = [], tokens.starts.copy()
    for text, (first, end) in zip(texts, pairwise(tokens.offsets.tolist()), strict=True):
        parts, done, growth = [], 0, np.zeros(end - first + 1, np.int64)
        for token in (first + np.flatnonzero(tokens.words[first:end] < 0)).tolist():
            form, start = tokens.forms[token], tokens.starts[token]
            if text.startswith(form, start) and (word := intended(form)):
                parts += [text[done:start], word]
                done, growth[token - first + 1] = start + len(form), len(word) - len(form)
        mended.append("".join(parts) + text[done:])
        starts[first:end] += growth[:-1].cumsum()
    return mended, starts


def corpus_vectors(
    texts: list[Text], vocabulary: Vocabulary, encoder: Encoder, report: Callable[[int], None]
) -> Vectors:
    """The vectors of a whole corpus, a batch at a time; `report` is told how many texts are done."""
    batches = np.cumsum([len(text) for text in texts]) // BATCH_CHARACTERS
    edges, parts = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(texts)], []

    def encode(first: int, end: int) -> Vectors | None:
        batch = texts[first:end]
        return with_vectors(vocabulary.tokenize(batch), batch, vocabulary, encoder).corpus.vectors

    # While one batch is on the device, the next is cut into word pieces.
    report(0)
    with cancelling_pool(2, "encoding") as threads:
        for end, part in zip(edges[1:], threads.map(encode, edges, edges[1:]), strict=True):
            report(end)
            parts.append(part)
    return Vectors.joined(parts)


def parts_with_vectors(
    parts: Iterable[tuple[int, Corpus]],
    texts: TextParts,
    vocabulary: Vocabulary,
    encoder: Encoder,
    report: Callable[[int], None],
) -> Iterator[tuple[int, Corpus]]:
    """The numbered parts of these texts, each with its vectors; `report` is told how many texts are done."""
    done = 0

    def report_of_part(documents: int) -> None:
        report(done + documents)

    for number, part in parts:
        vectors = corpus_vectors([*texts.read(number)], vocabulary, encoder, report_of_part)
        yield number, replace(part, vectors=vectors)
        done += len(part)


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
