"""Finds the texts that are copies of each other, or fill in one template as automatic notices do.

A text's frame is its words, in order, less those that are much rarer than most of its others: the names and
numbers that were filled in. Texts with one frame are a family.
"""

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.means import Integers

# A word was filled in if it has at most this share of the tokens that its text's median word has.
FILLED_IN = 0.6
# A family has at least so many texts. Its frame has the first number of words, or the second if it holds this
# share of the texts: people who write alike seldom agree on more than a few.
LEAST_FAMILY, LONG_FRAME, SHORT_FRAME, LARGE_SHARE = 10, 5, 3, 0.05
# Templates are the corpus itself, and their blanks its subjects, unless so many texts are in none.
LEAST_OTHERS = 30
# A family with this share of the texts is a subject, and weighs as this share of the others, or so many.
SUBJECT_SHARE, WEIGHT_SHARE, LEAST_WEIGHT = 0.01, 0.04, 16


def counted_once(corpus: Corpus, texts: Integers) -> Integers:
    """These texts, in order, with each family's first in place of all its members.

    That of a large family is repeated, just enough to make one topic of its own.
    """
    if len(texts) < LEAST_FAMILY + LEAST_OTHERS:
        return texts
    frames, lengths = _frames(corpus.select(texts))
    _, firsts, families, sizes = np.unique(frames, return_index=True, return_inverse=True, return_counts=True)
    least_frame = np.where(sizes >= LARGE_SHARE * len(texts), SHORT_FRAME, LONG_FRAME)
    is_family = (sizes >= LEAST_FAMILY) & (lengths[firsts] >= least_frame)
    weights = (~is_family[families]).astype(np.int64)
    if (others := weights.sum()) < LEAST_OTHERS:
        return texts
    most = np.where(sizes >= SUBJECT_SHARE * len(texts), max(int(WEIGHT_SHARE * others), LEAST_WEIGHT), 1)
    weights[firsts[is_family]] = np.minimum(sizes, most)[is_family]
    return texts.repeat(weights)


def _frames(texts: Corpus) -> tuple[NDArray[np.uint64], Integers]:
    """A hash of each text's frame, and the frame's length."""
    owners, counts = texts.token_documents, np.bincount(texts.words, minlength=1)[texts.words]
    in_order = np.append(np.sort(owners << 32 | counts) & 0xFFFFFFFF, 0)
    frames = texts.keep(counts > FILLED_IN * in_order[texts.offsets[:-1] + texts.lengths // 2][owners])
    places = np.arange(len(frames.words)) - frames.offsets[:-1].repeat(frames.lengths)
    random = np.random.default_rng(0)
    by_word, by_place = (
        random.integers(1 << 63, size=each.max(initial=0) + 1, dtype=np.uint64)[each]
        for each in (frames.words, places)
    )
    sums = np.append(np.uint64(0), (by_word * (2 * by_place + 1)).cumsum())
    return np.diff(sums[frames.offsets]), frames.lengths
