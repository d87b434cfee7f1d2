"""How far training has come after a pass, and when it ends: as soon as a pass gains nothing."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Literal

import numpy as np

from engine.clustering.centres import Centres
from engine.em.em_model import EmModel
from engine.em.guidance import Guidance, Regularizer
from engine.em.options import MAX_PASSES, Context, FitOptions
from engine.em.steps import Parameters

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


LEAST_GAIN = 0.001  # in held-out perplexity, a pass
JUMP = 0.02  # after a pass that loses more than this, perplexity does not show when topics have settled
LEAST_CHANGE = 0.002  # of Φ's mass, a pass
# Perplexity can stall while a random start has yet to find its topics, and is blind to what guidance is for.
SETTLING_PASSES = 9
# A function of Φ with at most this relative weight has had most of its effect after two or three passes.
LIGHT_WEIGHT = 0.05


@dataclass(frozen=True)
class Stopping:
    holds_out: bool  # then one last pass trains on the held-out passages too
    earliest: int  # convergence counts from this pass

    def begin(self, passes: int | None) -> Progress:
        """No pass done yet, of exactly `passes` or of at most the limit."""
        if passes:
            return Progress(0, passes, "passes")
        return Progress(0, max(MAX_PASSES, self.earliest + self.holds_out), "pass_limit")

    def joined(self, progress: Progress) -> bool:
        """Whether the next pass trains on the held-out passages."""
        return self.holds_out and progress.passes + 1 == progress.planned_passes

    def judge(self, before: Progress, after: Progress, change: Callable[[], float]) -> Progress:
        """Bring the end forward if the pass between these two gained too little."""
        if after.reason != "pass_limit" or after.passes < self.earliest or self.joined(before):
            return after
        if after.perplexity is None:
            converged = change() < LEAST_CHANGE
        else:
            gain = 1 - after.perplexity / (before.perplexity or np.inf)
            after = replace(after, has_jumped=after.has_jumped or gain < -JUMP)
            converged = gain < LEAST_GAIN and (after.passes >= SETTLING_PASSES or not after.has_jumped)
        if not converged:
            return after
        reason: StopReason = "phi_converged" if after.perplexity is None else "perplexity_converged"
        return replace(after, planned_passes=after.passes + self.holds_out, reason=reason)


def earliest_stop(options: FitOptions, guidance: Guidance) -> int:
    """The first pass whose gain may end training. Every regularizer has had its full weight before it."""
    full_weight = max((each.start + each.ramp - 1 for each in guidance.regularizers), default=1)
    needs_settling = (
        options.start == "random"
        or guidance.continued is not None
        or guidance.centres is not None
        or bool(guidance.anchors)
        or not all(map(is_light, guidance.regularizers))
    )
    return max(full_weight + 1, SETTLING_PASSES if needs_settling else 0)


def is_light(regularizer: Regularizer) -> bool:
    """Whether it only nudges Φ, from the first pass on and towards no words of the user's."""
    is_plain = callable(regularizer.effect) and not regularizer.arguments
    is_steady = regularizer.start == regularizer.ramp == 1
    return is_plain and is_steady and regularizer.relative and regularizer.weight <= LIGHT_WEIGHT
