"""JSON that is spliced together from values and fixed snippets, with no Python object for each value."""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Numbers = NDArray[np.int32]

ONE_VALUE_A_LINE = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2
INDENT = len("\n  ")
# NumPy copies so many pieces, byte by byte, in less time than a call to Arrow takes.
FEW_PIECES = 1500
_take = pc.get_function("array_take").call


class Snippets:
    """Fixed pieces of JSON, which are the first pieces of every `Splicer`."""

    def __init__(self) -> None:
        self.data, self.edges = b"", np.zeros(1, np.int32)

    def add(self, snippet: str) -> int:
        """The number of this new piece. It may hold no line break."""
        self.data += snippet.encode()
        self.edges = np.append(self.edges, np.int32(len(self.data)))
        return len(self.edges) - 2


class Splicer:
    """Numbered pieces of JSON: the snippets, and each value of some flat lists or arrays.

    `numbers` has those of each list's values. Piece n lies between edges n and n + 1 of one buffer.
    """

    def __init__(self, snippets: Snippets, lists: list[Any]) -> None:
        # Without the brackets and with one more comma, each value stands between an indent and a comma.
        lines = [orjson.dumps(values, option=ONE_VALUE_A_LINE)[1:-2] for values in lists if len(values)]
        self._data = snippets.data + b",".join([*lines, b"\n"])
        breaks = (np.frombuffer(self._data, np.uint8) == ord("\n")).nonzero()[0]
        first = len(snippets.edges)
        self._edges = np.empty(first + 2 * (len(breaks) - 1), np.int32)
        self._edges[:first] = snippets.edges
        self._edges[first::2], self._edges[first + 1 :: 2] = breaks[:-1] + INDENT, breaks[1:] - 1
        numbers = np.arange(first, len(self._edges), 2, dtype=np.int32)
        self.numbers = [numbers[start:end] for start, end in pairwise(accumulate(map(len, lists), initial=0))]

    def are_strings(self, numbers: Numbers) -> NDArray[np.bool_]:
        """Whether each of these values is one."""
        return np.frombuffer(self._data, np.uint8).take(self._edges.take(numbers)) == ord('"')

    def splice(self, numbers: Numbers) -> tuple[memoryview, Numbers]:
        """These pieces, one after another; and where each starts, followed by where the last ends."""
        if len(numbers) <= FEW_PIECES:
            sources, starts = self._edges.take(numbers), np.zeros(len(numbers) + 1, np.int32)
            lengths = self._edges.take(numbers + 1) - sources
            lengths.cumsum(out=starts[1:])
            places = (sources - starts[:-1]).repeat(lengths) + np.arange(starts[-1])
            return np.frombuffer(self._data, np.uint8).take(places).data, starts
        buffers = [None, pa.py_buffer(self._edges), pa.py_buffer(self._data)]
        pieces = pa.Array.from_buffers(pa.binary(), len(self._edges) - 1, buffers)
        wanted = pa.Array.from_buffers(pa.int32(), len(numbers), [None, pa.py_buffer(numbers)])
        _, offsets, data = _take([pieces, wanted]).buffers()
        return memoryview(data), np.frombuffer(offsets, np.int32, len(numbers) + 1)
