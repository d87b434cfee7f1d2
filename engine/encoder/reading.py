"""Adding an encoder's vectors to the tokens of some texts."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.corpus import Vectors
from engine.encoder.clauses import vectors_of
from engine.encoder.encoder import Encoder
from engine.text import Text, Tokens, Vocabulary, without_noise

BATCH_CHARACTERS = 1 << 16


def with_vectors(tokens: Tokens, texts: list[Text], vocabulary: Vocabulary, encoder: Encoder) -> Tokens:
    """The encoder reads each text without its noise, and given tokens as joined by spaces."""
    plain = without_noise([text if isinstance(text, str) else " ".join(text) for text in texts], vocabulary)
    vectors = vectors_of(encoder, plain, tokens.starts[tokens.words >= 0], tokens.corpus.offsets)
    return replace(tokens, corpus=replace(tokens.corpus, vectors=vectors))


def corpus_vectors(
    texts: list[Text], vocabulary: Vocabulary, encoder: Encoder, report: Callable[[int], None]
) -> Vectors:
    """The vectors of a whole corpus, a batch at a time; `report` is told how many texts are done."""
    batches = np.cumsum([len(text) for text in texts]) // BATCH_CHARACTERS
    edges, parts = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(texts)], []
    for first, end in pairwise(edges):
        report(first)
        batch = texts[first:end]
        parts.append(with_vectors(vocabulary.tokenize(batch), batch, vocabulary, encoder).corpus.vectors)
    return Vectors.joined(parts)
