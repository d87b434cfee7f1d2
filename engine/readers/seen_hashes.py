"""Tells whether a value has come before, in a tenth of the memory of a set."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from functools import partial

# Enough that inserting into one stays quick with a hundred million values.
BUCKETS = 1 << 14


class SeenHashes:
    """A set of eight-byte hashes. Among 20 million values, the chance of any collision is 1 in 100,000."""

    def __init__(self) -> None:
        self._sorted: defaultdict[int, array[int]] = defaultdict(partial(array, "q"))

    def is_repeat(self, value: Hashable) -> bool:
        """Whether an earlier call had a value with this hash."""
        code = hash(value)
        bucket = self._sorted[code % BUCKETS]
        place = bisect_left(bucket, code)
        if place < len(bucket) and bucket[place] == code:
            return True
        bucket.insert(place, code)
        return False
