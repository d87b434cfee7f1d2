"""Builds the engine's corpus from batches in which removed tokens still hold a place."""

import numpy as np

from engine.corpus.arrays import Corpus

# In place of a word's id: a stop word, a number or noise; and a word that the vocabulary lacks.
NO_WORD, UNKNOWN = -1, -2


def known(every: Corpus) -> Corpus:
    """The corpus of the tokens with an id, with only the borders that still divide a document."""
    kept = (every.words >= 0).nonzero()[0]
    offsets = kept.searchsorted(every.offsets)
    borders = None if every.borders is None else np.setdiff1d(kept.searchsorted(every.borders), offsets)
    unknown_before = (every.words == UNKNOWN).nonzero()[0].searchsorted(every.offsets)
    unknown = (unknown_before[1:] - unknown_before[:-1]).astype(np.int32)
    unknown = unknown if every.unknown is None else unknown + every.unknown
    places = None if every.places is None else every.places[kept]
    repeated = None if every.repeated is None else every.repeated[kept]
    return Corpus(every.words[kept], offsets, borders, unknown, places=places, repeated=repeated)
