"""Finds what a corpus says twice: duplicate documents, quoted replies, repeated lines."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engine.readers.seen_hashes import SeenHashes
from engine.text.scan import Scan
from engine.text.spans import Span, as_array, within

# Shorter lines, such as "Thanks!", repeat by chance.
SHORTEST_REPEAT = 12
_QUOTE = re.compile(r"(?:\|+ ?|[A-Za-z]{1,3})?>")


class Repeats:
    """Remembers a hash of each document and line, so that only its first occurrence counts."""

    def __init__(self) -> None:
        self._documents, self._lines = SeenHashes(), SeenHashes()

    def tokens(self, batch: Scan) -> NDArray[np.int64]:
        """The indexes of the batch's tokens that are quoted, or were seen before."""
        return within(as_array(self._spans(batch)), batch.words.starts)

    def _spans(self, batch: Scan) -> Iterator[Span]:
        origins, offsets = batch.origins.tolist(), batch.offsets.tolist()
        for index, text in enumerate(batch.texts):
            if self._documents.is_repeat(tuple(batch.words.forms[offsets[index] : offsets[index + 1]])):
                yield origins[index], origins[index + 1]
            elif isinstance(text, str):
                yield from self._repeated_lines(text, origins[index])

    def _repeated_lines(self, text: str, start: int) -> Iterator[Span]:
        for line in text.splitlines(keepends=True):
            bare = line.strip()
            if _QUOTE.match(bare) or (len(bare) >= SHORTEST_REPEAT and self._lines.is_repeat(bare)):
                yield start, start + len(line)
            start += len(line)
