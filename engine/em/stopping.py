"""When training ends, and when the held-out passages join it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.em.options import MAX_PASSES
from engine.em.state import Progress, StopReason

LEAST_GAIN = 0.001  # in held-out perplexity, a pass
LEAST_CHANGE = 0.002  # of Φ's mass, a pass
JOINED_PASSES = 2
# Perplexity can stall at once, while regularizers and a random start need some passes to take effect.
LEAST_PASSES = 8


@dataclass(frozen=True)
class Stopping:
    joining: int  # the last passes, which train on the held-out passages too
    earliest: int  # convergence counts from this pass, by when every regularizer has its full weight

    def begin(self, passes: int | None) -> Progress:
        """No pass done yet, of exactly `passes` or of at most the limit."""
        if passes:
            return Progress(0, passes, "passes")
        return Progress(0, max(MAX_PASSES, self.earliest + self.joining), "pass_limit")

    def joined(self, progress: Progress) -> bool:
        """Whether the next pass trains on the held-out passages; the first only if it is also the last."""
        left = progress.planned_passes - progress.passes
        return left <= self.joining and (progress.passes > 0 or left == 1)

    def judge(self, before: Progress, after: Progress, change: Callable[[], float]) -> Progress:
        """Bring the end forward if the pass between these two gained too little."""
        if after.reason != "pass_limit" or after.passes < self.earliest or self.joined(before):
            return after
        if after.perplexity is None:
            converged = change() < LEAST_CHANGE
        else:
            converged = before.perplexity is not None and after.perplexity > before.perplexity * (
                1 - LEAST_GAIN
            )
        reason: StopReason = "phi_converged" if after.perplexity is None else "perplexity_converged"
        return (
            replace(after, planned_passes=after.passes + self.joining, reason=reason) if converged else after
        )
