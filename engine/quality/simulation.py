"""Text that obeys the model, and the values that a statistic takes on such text."""

from dataclasses import replace
from itertools import accumulate

import numpy as np
from scipy.special import stdtrit

from engine.corpus import Corpus
from engine.means import Floats, ratio
from engine.quality.independence import TaggedSample


class Simulator:
    """Rewrites text so that, given its topic, a word depends on nothing else."""

    def __init__(self, phi: Floats, rng: np.random.Generator) -> None:
        self.rng = rng
        topics, self.words = np.divmod(np.flatnonzero(phi.T > 0), len(phi))
        self.cumulative = np.concatenate([[0], np.cumsum(phi[self.words, topics], dtype=float)])
        self.edges = self.cumulative[np.searchsorted(topics, np.arange(phi.shape[1] + 1))]

    def rewrite(self, tagged: TaggedSample) -> Corpus:
        """Each token draws a topic from its p_ti, and then a word from that topic's φ."""
        corpus, topics, p, _ = tagged
        steps = np.stack(list(accumulate(p.T)))  # Several times faster than cumsum on such short rows.
        picks = (steps < self.rng.random(len(p)) * steps[-1]).sum(axis=0)
        drawn = topics[np.arange(len(p)), picks]
        points = self.rng.uniform(self.edges[drawn], self.edges[drawn + 1])
        order = np.argsort(points)  # Sorted points find their places without cache misses.
        words = np.empty_like(corpus.words)
        words[order] = self.words[np.searchsorted(self.cumulative[1:-1], points[order], "right")]
        return replace(corpus, words=words)


def upper_threshold(simulated: Floats, level: float) -> Floats:
    """What one more simulation would exceed with probability `level`: Student's prediction bound.

    A row holds one simulation's values, with NaN where a statistic was undefined.
    """
    count = np.count_nonzero(~np.isnan(simulated), axis=0)
    mean = ratio(np.nansum(simulated, axis=0), count)
    variance = ratio(np.nansum((simulated - mean) ** 2, axis=0), count - 1)
    return mean + stdtrit(count - 1, 1 - level) * np.sqrt(variance * (1 + ratio(1, count)))
