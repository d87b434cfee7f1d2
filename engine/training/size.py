"""What a run's need of memory depends on."""

from typing import NamedTuple


class TrainingSize(NamedTuple):
    """`encoder_characters` are those that an encoder reads: none without one."""

    words: int
    topics: int
    documents: int
    tokens: int
    encoder_characters: int = 0
