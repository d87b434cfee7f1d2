"""What a measure gives back."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from engine.means import Floats, defined_mean


@dataclass(frozen=True)
class Scores:
    """Named values for the model, for each topic and for each document."""

    model: dict[str, Any] = field(default_factory=dict)
    topics: dict[str, Any] = field(default_factory=dict)
    documents: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def averaged(cls, **topics: Floats) -> Self:
        """Values for each topic, with their means for the model."""
        return cls({name: defined_mean(values) for name, values in topics.items()}, topics)

    def __or__(self, other: "Scores") -> "Scores":
        return Scores(self.model | other.model, self.topics | other.topics, self.documents | other.documents)

    def of_document(self, position: int) -> dict[str, Any]:
        return {name: values[position] for name, values in self.documents.items()}

    def summary(self) -> dict[str, Any]:
        """The model's values, and under `topics` a row for each topic."""
        rows = enumerate(zip(*self.topics.values(), strict=True))
        return self.model | {
            "topics": [{"index": index, **dict(zip(self.topics, row, strict=True))} for index, row in rows]
        }
