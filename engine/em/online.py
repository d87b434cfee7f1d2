"""Online EM: which documents make each batch, and how far each moves n_wt."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.corpus import Corpus
from engine.em.options import Batches

# The derived step is the batch's share of the corpus, times 1 + EARLY_BOOST/pass: poor early counts are
# soon forgotten, and in the end n_wt remembers about a whole pass, which rare words need.
EARLY_BOOST = 1.0


class Update(NamedTuple):
    batch: Corpus
    scale: float  # brings the batch's counts to the corpus's size
    step: float
    last: bool


def schedule(corpora: list[Corpus], options: Batches, seed: int, number: int) -> Iterator[Update]:
    """The updates of pass `number`: the documents in a new random order, a batch in memory at a time."""
    random = np.random.default_rng([seed, number])
    groups = [
        (corpus, documents) for corpus in corpora for documents in shuffle(corpus, options.size, random)
    ]
    tokens = sum(len(corpus.words) for corpus in corpora)
    for done, (corpus, documents) in enumerate(groups, 1):
        batch = corpus.select(documents)
        share = len(batch.words) / tokens
        if options.step:
            # A batch short of the size takes a shorter step, or its few tokens would outweigh the others'.
            step = options.step * min(len(batch.words) / min(options.size, tokens), 1)
        else:
            step = min(share * (1 + EARLY_BOOST / number), 1)
        yield Update(batch, 1 / share, step, done == len(groups))


def shuffle(corpus: Corpus, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """The indexes of the documents that have tokens, in even groups of about `size` tokens."""
    order = random.permutation(np.flatnonzero(corpus.lengths))
    ends = np.cumsum(corpus.lengths[order])
    groups = (ends - 1) * max(round(ends[-1] / size), 1) // ends[-1]
    return np.split(order, np.flatnonzero(np.diff(groups)) + 1)
