"""Training after a pass: enough to report it, to tag with it, and to go on from it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Literal

import numpy as np

from engine.em.centres import Centres
from engine.em.model import EmModel
from engine.em.options import Context
from engine.em.workspace import Parameters

StopReason = Literal["passes", "perplexity_converged", "phi_converged", "pass_limit"]
# A word with fewer expected tokens than this in a topic owes them to smoothing.
NEGLIGIBLE = 0.01


@dataclass(frozen=True)
class Progress:
    """How far training has come. Perplexities are as last measured before the held-out passages joined."""

    passes: int
    planned_passes: int  # the limit, until training has converged
    reason: StopReason  # why it will end there
    perplexity: float | None = None
    topic_perplexity: list[float] | None = None
    baseline_perplexity: float | None = None
    blended_perplexity: float | None = None
    in_sample_perplexity: float | None = None  # only where nothing is held out; it decides nothing
    has_jumped: bool = False  # whether a pass has made perplexity much worse

    @property
    def stop_reason(self) -> StopReason | None:
        """Why training ended; None before the last pass."""
        return self.reason if self.passes == self.planned_passes else None

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Its part of a checkpoint."""
        progress = {each.name: getattr(self, each.name) for each in fields(Progress)}
        return {"progress": np.array(json.dumps(progress))}


@dataclass(frozen=True, kw_only=True)
class State(Progress):
    """The progress, with the parameters still on the devices."""

    parameters: Parameters = field(repr=False)
    shape: tuple[int, int]
    context: Context
    background: tuple[int, ...]
    centres: Centres | None

    @property
    def model(self) -> EmModel:
        """A copy from the devices, with exact zeros where a count is negligible."""
        arrays = self.arrays("phi", "topic_counts")
        phi, topic_counts = arrays["phi"], arrays["topic_counts"].copy()
        least = min(self.context.smoothing, NEGLIGIBLE) / np.maximum(topic_counts, 1) * (topic_counts >= 1)
        phi = phi * (phi >= np.minimum(least, phi.max(0)))
        phi /= phi.sum(0, dtype=np.float64).astype(np.float32)
        return EmModel(phi, topic_counts, self.context, self.background, self.centres)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """A checkpoint, which `fit` can start from."""
        owners = {"owners": self.centres.owners} if self.centres else {}
        return {**self.arrays(*Parameters._fields), **owners, **super().to_arrays()}

    def arrays(self, *names: str) -> dict[str, np.ndarray]:
        unpadded = tuple(map(slice, self.shape))
        padded = {name: getattr(self.parameters, name) for name in names}
        return {
            name: np.asarray(array)[unpadded[-array.ndim :]]
            for name, array in padded.items()
            if array is not None
        }


def read_checkpoint(arrays: Mapping[str, np.ndarray]) -> tuple[Parameters, Progress]:
    parameters = Parameters(arrays["phi"], arrays["topic_counts"], arrays.get("running"))
    return parameters, Progress(**json.loads(arrays["progress"].item()))
