"""Numbers the written forms of a corpus in Arrow's hash table, six times faster than a dict of strings."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from engine.text.characters import Words

# Tokens wait until there are this many, and more as forms accrue: each round hashes the earlier forms again.
TOKENS_A_ROUND, TOKENS_A_FORM = 1 << 18, 8


class Numbering:
    """Gives each form the next free number when it first occurs. A round runs beside the next one's scan."""

    def __init__(self) -> None:
        self._background = ThreadPoolExecutor(1)
        self._forms = pa.nulls(0, pa.string())
        self._waiting: list[tuple[pa.Array, NDArray[np.int32]]] = []
        self._running: tuple[Future[pa.ChunkedArray], list[NDArray[np.int32]]] | None = None
        self._tokens = 0

    def add(self, words: Words, chosen: NDArray[np.int32]) -> None:
        """Overwrites these indexes of words with their forms' numbers, at the latest in `finish`."""
        if not len(chosen):
            return
        data = words.text.encode(errors="replace")
        edges = np.stack([words.starts, words.ends], axis=1).ravel()
        if len(data) > len(words.text):
            edges = (np.frombuffer(data, np.int8) >= -0x40).nonzero()[0][edges]  # not a continuation byte
        offsets = pa.py_buffer(edges.astype(np.int32))
        words_and_gaps = pa.StringArray.from_buffers(len(edges) - 1, offsets, pa.py_buffer(data))
        self._waiting.append((words_and_gaps.take(_to_arrow(2 * chosen)), chosen))
        self._tokens += len(chosen)
        if self._tokens > max(TOKENS_A_ROUND, TOKENS_A_FORM * len(self._forms)):
            self._start_round()

    def finish(self) -> list[str]:
        """The forms, by number."""
        if self._waiting:
            self._start_round()
        self._end_round()
        return self._forms.to_pylist()

    def _start_round(self) -> None:
        self._end_round()
        forms, numbers = zip(*self._waiting, strict=True)
        coding = self._background.submit(pa.chunked_array([self._forms, *forms]).dictionary_encode)
        self._running, self._waiting, self._tokens = (coding, [*numbers]), [], 0

    def _end_round(self) -> None:
        if self._running:
            coding, waiting = self._running
            chunks = coding.result().chunks[-len(waiting) :]
            for chunk, numbers in zip(chunks, waiting, strict=True):
                numbers[:] = np.from_dlpack(chunk.indices)
            self._forms, self._running = chunks[-1].dictionary, None


def _to_arrow(numbers: NDArray[np.int32]) -> pa.Array:
    """Unlike `pa.array`, this doesn't look for pandas, which is slow to import and slow to miss."""
    return pa.Array.from_buffers(pa.int32(), len(numbers), [None, pa.py_buffer(numbers)])
