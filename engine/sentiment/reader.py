"""The part of a model that scores clauses."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt, TypeAdapter

from engine.encoder.encoder import Encoder, EncoderId
from engine.means import Floats, unit
from engine.sentiment.fitting import head_for
from engine.sentiment.head import Head
from engine.sentiment.vector_source import VectorSource

MAX_PROMPT_CHARACTERS = 16
STORED_SOURCE: TypeAdapter[tuple[EncoderId, int | None, str]] = TypeAdapter(
    tuple[EncoderId, PositiveInt | None, Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS)]]
)


@dataclass(frozen=True)
class SentimentReader:
    """A head and the source of its vectors. Safe to share between threads.

    A source without `layers` is the model's own encoder, if the model has one.
    """

    source: VectorSource
    head: Head

    @classmethod
    def of(cls, source: VectorSource) -> Self:
        return cls(source, head_for(source))

    def scores(self, clauses: list[str], summed_states: Floats | None = None) -> NDArray[np.float32]:
        """A score from −1 to 1 for each clause, which depends on no other; 0 for an empty one.

        `summed_states` are those of the model's own encoder. A head on that encoder then encodes nothing.
        """
        if summed_states is not None and self.source.layers is None:
            return self._scores_of(unit(summed_states))
        numbers: dict[str, int] = {}
        order = [numbers.setdefault(clause, len(numbers)) for clause in clauses]
        return self._scores_of(self.source.vectors(list(numbers)))[order]

    def _scores_of(self, vectors: Floats) -> NDArray[np.float32]:
        return np.where(vectors.any(1), self.head.scores(vectors), np.float32(0))

    def warm(self) -> None:
        """Compile what `scores` runs, so that no request has to."""
        self.source.encoder.bert.warm()

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The encoder's id, and the head itself, so that a later release's heads change no stored model."""
        source = json.dumps([self.source.encoder.id, self.source.layers, self.source.prompt])
        head = {f"sentiment_{name}": array for name, array in self.head._asdict().items()}
        return {"sentiment_source": np.frombuffer(source.encode(), np.uint8), **head}

    @classmethod
    def from_arrays(
        cls,
        arrays: Mapping[str, np.ndarray],
        model_encoder: Encoder | None,
        find_encoder: Callable[[EncoderId], Encoder],
    ) -> Self | None:
        """The reader among a model's arrays, if it has one. Damaged arrays raise a ValueError or KeyError."""
        if "sentiment_source" not in arrays:
            return None
        id, layers, prompt = STORED_SOURCE.validate_json(arrays["sentiment_source"].tobytes())
        encoder = model_encoder if model_encoder and layers is None else find_encoder(id)
        head = Head(*(arrays[f"sentiment_{name}"] for name in Head._fields))
        size = encoder.size if layers is None else encoder.bert.config.hidden_size
        if [(each.shape, each.dtype) for each in head] != [
            (shape, np.float32) for shape in Head.shapes(size)
        ]:
            raise ValueError(f"the sentiment head is not one of float32 for vectors of size {size}")
        if not all(np.isfinite(each).all() for each in head):
            raise ValueError("the sentiment head is not finite")
        if (layers or 0) > encoder.bert.config.num_hidden_layers:
            raise ValueError("the sentiment head reads a layer that its encoder lacks")
        return cls(VectorSource(encoder, layers, prompt), head)
