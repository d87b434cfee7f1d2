"""Seeded samples of a corpus, which bound the cost of a measure whatever the corpus's size."""

from typing import NamedTuple

import numpy as np

from engine.corpus import Corpus
from engine.means import Integers

SHORTEST_EXCERPT = 500


class Sample(NamedTuple):
    corpus: Corpus
    documents: Integers
    """Where each of its documents stands in the whole corpus."""


def token_documents(corpus: Corpus) -> Integers:
    """The document of each token."""
    return np.repeat(np.arange(len(corpus)), corpus.lengths)


def sample(corpus: Corpus, tokens: int) -> Sample:
    """About `tokens` tokens of random documents. Long ones give an excerpt, so that more take part."""
    if len(corpus.words) <= tokens:
        return Sample(corpus, np.arange(len(corpus)))
    rng = np.random.default_rng(0)
    order = rng.permutation(np.flatnonzero(corpus.lengths))
    lengths = np.minimum(corpus.lengths, max(tokens // len(order), SHORTEST_EXCERPT))
    chosen = np.sort(order[: np.searchsorted(lengths[order].cumsum(), tokens) + 1])
    starts = corpus.offsets[chosen] + rng.integers(corpus.lengths[chosen] - lengths[chosen] + 1)
    cuts = np.column_stack([starts, starts + lengths[chosen]]).ravel()
    excerpts_and_gaps = Corpus(corpus.words, cuts, corpus.borders)
    return Sample(excerpts_and_gaps.select(np.arange(0, len(cuts), 2)), chosen)
