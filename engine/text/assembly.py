"""Builds the engine's corpus from batches in which removed tokens still hold a place."""

import numpy as np

from engine.corpus import Corpus

UNKNOWN = -1


def known(every: Corpus) -> Corpus:
    """The corpus without its unknown tokens, and with only the borders that still divide a document."""
    kept = (every.words != UNKNOWN).nonzero()[0]
    offsets = kept.searchsorted(every.offsets)
    borders = None if every.borders is None else np.setdiff1d(kept.searchsorted(every.borders), offsets)
    return Corpus(every.words[kept], offsets, borders)


def concatenate(parts: list[Corpus], borders: str) -> Corpus:
    """The parts' documents as one corpus."""
    if len(parts) == 1:
        return parts[0]
    nothing = np.empty(0, np.int64)
    placed = list(zip(parts, np.cumsum([0, *(len(part.words) for part in parts)]), strict=False))
    inner = [part.borders + start for part, start in placed if part.borders is not None]
    return Corpus(
        np.concatenate([nothing.astype(np.int32), *(part.words for part in parts)]),
        np.concatenate([[0], *(part.offsets[1:] + start for part, start in placed)]),
        None if borders == "document" else np.concatenate([nothing, *inner]),
    )
