"""Cutting a corpus into passages, and keeping some back from training."""

import numpy as np

from engine.corpus.arrays import Corpus, passages
from engine.corpus.spool import SpooledCorpus

MAX_HELD_OUT = 60_000
MIN_HELD_OUT = 500


def default_share(tokens: int) -> float:
    """5% of the corpus, capped; nothing where that would be too little to judge by."""
    return min(0.05, MAX_HELD_OUT / tokens) if 0.05 * tokens >= MIN_HELD_OUT else 0.0


def hold_out(corpus: SpooledCorpus, share: float) -> tuple[SpooledCorpus, SpooledCorpus | None]:
    """The corpus without a random share of its passages, and those passages.

    The choice depends on no seed, so that the perplexities of models of one corpus can be compared.
    """
    if not share:
        return corpus, None
    counts = np.zeros(corpus.count, np.int64)
    counts[corpus.numbers] = [len(passages(corpus.bare_part(number))) for number in corpus.numbers]
    firsts = np.append(0, corpus.group.total(counts).cumsum())
    count = min(round(share * firsts[-1]), firsts[-1] - 1)
    if count < 1:
        return corpus, None
    held = np.sort(np.random.default_rng(0).choice(firsts[-1], count, replace=False))

    def held_in(number: int) -> np.ndarray:
        return held[slice(*held.searchsorted(firsts[number : number + 2]))] - firsts[number]

    return (
        corpus.changed(lambda number, part: _without_passages(part, held_in(number))),
        corpus.changed(lambda number, part: passages(part).select(held_in(number))),
    )


def _without_passages(corpus: Corpus, held: np.ndarray) -> Corpus:
    cut = passages(corpus)
    kept = np.ones(len(cut), bool)
    kept[held] = False
    removed = np.concatenate([[0], np.cumsum(cut.lengths * ~kept)])

    def moved(positions: np.ndarray) -> np.ndarray:
        return np.interp(positions, cut.offsets, cut.offsets - removed).round().astype(np.int64)

    # No context may reach across the gap that a passage leaves.
    offsets = np.union1d(moved(corpus.offsets), moved(cut.offsets[held]))
    return (cut.keep(np.repeat(kept, cut.lengths)) if len(held) else cut).recut(offsets)
