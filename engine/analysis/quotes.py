"""The documents and passages that show a topic best."""

from collections.abc import Iterator

import numpy as np
import regex
from numpy.typing import NDArray

PASSAGE_TOKENS = 30
# A part of a sentence, such as "but it was late", counts so much beside a whole one.
FRAGMENT_WEIGHT = 0.6
_NO_LETTERS = regex.compile(r"\W+")
_ENDED = regex.compile(r"[\p{Sentence_Terminal}\n]\W*\Z")


def evidence(lengths: NDArray[np.integer]) -> NDArray[np.float32]:
    """n/(n + m) for n known tokens: a factor for θ, so that a one-word document is not a topic's best."""
    prior = np.clip(lengths.sum() / max(len(lengths), 1) / 2, 1, PASSAGE_TOKENS)
    return (lengths / (lengths + prior)).astype(np.float32)


def fingerprint(text: str) -> int:
    """A number that the copies of a text share, whatever their case, spacing and punctuation."""
    return hash(_NO_LETTERS.sub("", text).casefold())


def is_whole_sentence(text: str, start: int, end: int) -> bool:
    """Whether a stretch starts and ends where the text, a line or a sentence does."""
    return all(at in (0, len(text)) or _ENDED.search(text, max(at - 4, 0), at) for at in (start, end))


def best_windows(p: NDArray[np.floating], count: int) -> Iterator[tuple[int, int, float]]:
    """Up to `count` runs of tokens that do not overlap, by falling Σ p: first token, end and that sum."""
    size = min(PASSAGE_TOKENS, len(p))
    sums = np.convolve(p, np.ones(size), "valid")
    for _ in range(count):
        first = int(sums.argmax())
        if sums[first] <= 0:
            return
        yield first, first + size, float(sums[first])
        sums[max(first - size + 1, 0) : first + size] = 0
