"""Builds the engine's corpus from batches in which removed tokens still hold a place."""

import numpy as np

from engine.corpus import Corpus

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


def concatenate(parts: list[Corpus], borders: str) -> Corpus:
    """The parts' documents as one corpus."""
    if len(parts) == 1:
        return parts[0]
    nothing = np.empty(0, np.int32)
    placed = list(zip(parts, np.cumsum([0, *(len(part.words) for part in parts)]), strict=False))
    inner = [part.borders + start for part, start in placed if part.borders is not None]
    unknown = [np.zeros(len(part), np.int32) if part.unknown is None else part.unknown for part in parts]
    places = [part.places for part in parts if part.places is not None]
    return Corpus(
        np.concatenate([nothing, *(part.words for part in parts)]),
        np.concatenate([[0], *(part.offsets[1:] + start for part, start in placed)]),
        None if borders == "document" else np.concatenate([nothing, *inner], dtype=np.int64),
        np.concatenate([nothing, *unknown]),
        places=np.concatenate(places) if places else None,
    )
