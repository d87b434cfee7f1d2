"""Online EM: which documents make each batch, and how far each moves n_wt."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.corpus.arrays import Corpus
from engine.corpus.spool import SpooledCorpus
from engine.em.options import Batches

# The derived step is the batch's share of the corpus, times 1 + EARLY_BOOST/pass: poor early counts are
# soon forgotten, and in the end n_wt remembers about a whole pass, which rare words need.
EARLY_BOOST = 1.0
SHUFFLED_TOKENS = 1 << 22


class Update(NamedTuple):
    batch: Corpus
    scale: float  # brings the batch's counts to the corpus's size
    step: float
    last: bool


def schedule(corpora: list[SpooledCorpus], options: Batches, seed: int, number: int) -> Iterator[Update]:
    """The updates of pass `number`: the documents in a new random order, a batch in memory at a time."""
    random = np.random.default_rng([seed, number])
    tokens, done = sum(corpus.tokens for corpus in corpora), 0
    for batch in (batch for corpus in corpora for batch in batches(corpus, options.size, random)):
        share, done = len(batch.words) / tokens, done + len(batch.words)
        if options.step:
            # A batch short of the size takes a shorter step, or its few tokens would outweigh the others'.
            step = options.step * min(len(batch.words) / min(options.size, tokens), 1)
        else:
            step = min(share * (1 + EARLY_BOOST / number), 1)
        yield Update(batch, 1 / share, step, done == tokens)


def batches(corpus: SpooledCorpus, size: int, random: np.random.Generator) -> Iterator[Corpus]:
    """Random documents, about `size` tokens at a time. A large corpus is shuffled a few parts at once."""
    is_large = corpus.tokens > SHUFFLED_TOKENS
    numbers = random.permutation(corpus.numbers).tolist() if is_large else None
    for run in corpus.runs(max(SHUFFLED_TOKENS, size), numbers):
        if len(run.words):
            yield from map(run.select, shuffle(run, size, random))


def shuffle(corpus: Corpus, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """The indexes of the documents that have tokens, in even groups of about `size` tokens."""
    order = random.permutation(np.flatnonzero(corpus.lengths))
    ends = np.cumsum(corpus.lengths[order])
    groups = (ends - 1) * max(round(ends[-1] / size), 1) // ends[-1]
    return np.split(order, np.flatnonzero(np.diff(groups)) + 1)
