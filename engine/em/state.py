"""Training after a pass: enough to report it, to tag with it, and to go on from it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from engine.em.model import Model
from engine.em.options import Context
from engine.em.steps import Parameters

StopReason = Literal["passes", "perplexity_converged", "phi_converged", "pass_limit"]


class Progress(NamedTuple):
    """How far training has come."""

    passes: int = 0
    last_pass: int | None = None  # known once training has converged, or from the start if it was asked for
    reason: StopReason = "passes"
    perplexity: float | None = None  # held out, as last measured before those passages joined the training
    topic_perplexity: list[float] | None = None
    in_sample_perplexity: float | None = None


@dataclass(frozen=True)
class State:
    """The figures of a pass, and the parameters after it, still on the devices."""

    passes: int
    planned_passes: int
    stop_reason: StopReason | None
    perplexity: float | None
    topic_perplexity: list[float] | None
    in_sample_perplexity: float | None
    progress: Progress = field(repr=False)
    parameters: Parameters = field(repr=False)
    shape: tuple[int, int]
    context: Context

    @property
    def model(self) -> Model:
        """A copy from the devices, without the counts that are too small to tell from smoothing."""
        words, topics = self.shape
        phi = np.asarray(self.parameters.phi)[:words, :topics]
        topic_counts = np.array(self.parameters.topic_counts)[:topics]
        least = np.where(topic_counts >= 1, min(self.context.smoothing, 0.001) / np.maximum(topic_counts, 1), 0)
        phi = phi * (phi >= np.minimum(least, phi.max(0)))
        return Model(phi / phi.sum(0, dtype=np.float64).astype(np.float32), topic_counts, self.context)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """A checkpoint, which `fit` can start from."""
        words, topics = self.shape
        arrays = {
            name: np.asarray(array)[(slice(words), slice(topics))[-array.ndim :]]
            for name, array in self.parameters._asdict().items()
            if array is not None
        }
        return {**arrays, "progress": np.array(json.dumps(self.progress._asdict()))}


def read_checkpoint(arrays: Mapping[str, np.ndarray]) -> tuple[Parameters, Progress]:
    parameters = Parameters(*(arrays.get(name) for name in Parameters._fields))  # type: ignore[arg-type]
    return parameters, Progress(**json.loads(arrays["progress"].item()))
