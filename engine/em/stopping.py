"""When training ends: as soon as a pass gains nothing, unless something is still taking effect."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.em.guidance import Guidance, Regularizer
from engine.em.options import MAX_PASSES, FitOptions
from engine.em.state import Progress, StopReason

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
