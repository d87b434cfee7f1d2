"""From a document's score to its fit, by the scores of text that the model has not seen."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from engine.means import Floats

# A document with less fit than this has no topic.
LEAST_FIT = 0.5
# The share of the corpus's own kind of text that the threshold may leave with no topic.
UNFIT_SHARE = 0.03
# Scores this many median deviations under the median are of junk in the corpus, and set no threshold.
OUTLIER_DEVIATIONS = 7
# The median document is this many spreads over the threshold, which gives it a fit of 0.95.
SPREADS_TO_MEDIAN = 3
LEAST_SPREAD = 0.02


class FitScale(NamedTuple):
    """fit = 1 / (1 + exp(−(score − threshold) / spread)). It ranks documents, and is no probability."""

    threshold: float
    spread: float

    @classmethod
    def of(cls, held_out: Floats, highest: float, unfit_share: float = UNFIT_SHARE) -> Self:
        """The threshold is at most `highest`, so that in a very uniform corpus a good fit is still one."""
        median = float(np.median(held_out))
        usual = held_out[held_out >= median - OUTLIER_DEVIATIONS * np.median(abs(held_out - median))]
        threshold = min(float(np.quantile(usual, unfit_share, method="lower")), highest)
        return cls(threshold, max((median - threshold) / SPREADS_TO_MEDIAN, LEAST_SPREAD))

    def fit(self, scores: Floats) -> Floats:
        return expit((scores - self.threshold) / self.spread)


# For a model of 0.1.0, which has no scores of its own: words must be about as likely as by chance.
UNCALIBRATED = FitScale(-0.1, 0.25)
