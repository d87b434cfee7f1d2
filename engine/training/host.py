"""What a training run gets from the process that it runs in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from engine.group import ALONE, Group
from engine.training.encoder_choice import FindEncoder, no_encoders
from engine.training.reuse import StoredEncoding


class TrainingSize(NamedTuple):
    """What a run's need of memory depends on. `batch_tokens` are those of one batch of online EM."""

    words: int
    topics: int
    documents: int
    batch_tokens: int = 0


@dataclass(frozen=True)
class Host:
    """`check_size` runs before any W × T array is made. `report` gets a stage and this member's documents."""

    group: Group = ALONE
    check_size: Callable[[TrainingSize], None] = lambda size: None
    find_encoder: FindEncoder = no_encoders
    report: Callable[[str, int], None] = lambda stage, documents: None
    stored: StoredEncoding | None = None


NO_HOST = Host()
