"""Adding an encoder's vectors to the tokens of some texts."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from engine.corpus import Vectors
from engine.encoder.clauses import vectors_of
from engine.encoder.encoder import Encoder
from engine.encoder.typos import intended_word
from engine.text import Text, Tokens, Vocabulary, without_noise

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
    threads = ThreadPoolExecutor(2, "encoding")
    report(0)
    try:
        for end, part in zip(edges[1:], threads.map(encode, edges, edges[1:]), strict=True):
            report(end)
            parts.append(part)
    finally:
        threads.shutdown(cancel_futures=True)
    return Vectors.joined(parts)
