"""Tells a row that is repeated whole, as where two exports overlap, from one that only reuses an id."""

from collections.abc import Iterator
from typing import Any

from engine.readers.seen_hashes import SeenHashes


class RepeatedRows:
    """Reads `rows` a second time, only as far as it is asked, so a file with unique ids costs nothing."""

    def __init__(self, rows: Iterator[dict[str, Any]]) -> None:
        self._rows, self._seen = enumerate(rows, 1), SeenHashes()

    def is_copy(self, number: int) -> bool:
        """Whether the row with this number equals an earlier one. Numbers must rise from call to call."""
        for reached, row in self._rows:
            is_repeat = self._seen.is_repeat(repr(sorted(row.items())))
            if reached == number:
                return is_repeat
        return False
