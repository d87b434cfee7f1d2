"""Each token's offsets in its document, packed into four bytes as start << 7 | length.

A corpus stores them as its array `places`.
"""

import numpy as np
from numpy.typing import NDArray

# This leaves 25 bits for the start, which is more than a stored document may need.
LENGTH_BITS = 7
TOO_LONG = (1 << LENGTH_BITS) - 1


def pack(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.uint32]:
    """The packed offsets of tokens with these starts and lengths, in code points."""
    return (starts << LENGTH_BITS | np.minimum(lengths, TOO_LONG)).astype(np.uint32)


def starts_of(packed: NDArray[np.uint32]) -> NDArray[np.int64]:
    return (packed >> LENGTH_BITS).astype(np.int64)


def unpack(packed: NDArray[np.uint32]) -> tuple[NDArray[np.int64], NDArray[np.int64]] | None:
    """The tokens' starts and ends; None if a token's length did not fit its bits."""
    starts, lengths = starts_of(packed), packed & TOO_LONG
    return None if np.any(lengths == TOO_LONG) else (starts, starts + lengths)
