"""Where tokens stand in their documents, in four bytes each: the start, and in the low bits the length."""

import numpy as np
from numpy.typing import NDArray

# This leaves 25 bits for the start, which is more than a stored document may need.
LENGTH_BITS = 7
TOO_LONG = (1 << LENGTH_BITS) - 1


def pack(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.uint32]:
    """The places of tokens, in code points."""
    return (starts << LENGTH_BITS | np.minimum(lengths, TOO_LONG)).astype(np.uint32)


def unpack(places: NDArray[np.uint32]) -> tuple[NDArray[np.int64], NDArray[np.int64]] | None:
    """The tokens' starts and ends; None if one was too long to say."""
    starts, lengths = (places >> LENGTH_BITS).astype(np.int64), places & TOO_LONG
    return None if np.any(lengths == TOO_LONG) else (starts, starts + lengths)
