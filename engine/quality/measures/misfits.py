"""Documents that fit no topic."""

import numpy as np

from engine.quality.gain import context_gains
from engine.quality.means import Floats
from engine.quality.scores import Scores
from engine.quality.study import Study

# As shares of the median gain.
LEAST_GAIN, LEAST_GAIN_WITH_HIGH_S_D = 0.1, 0.3
SHORTEST_JUDGED = 10
LISTED = 100


def gain(study: Study, tokens: int | None) -> Scores:
    gains = study.by_document(tokens, lambda corpus: context_gains(study.lexicon, corpus))
    return Scores(documents={"gain": gains})


def misfits(study: Study, documents: dict[str, Floats]) -> Scores:
    """The gain decides, since a flat θ gives random words in their usual proportions a normal S_d."""
    lengths = study.corpus.lengths
    gains = np.where(lengths >= SHORTEST_JUDGED, documents["gain"], np.nan)
    judged = ~np.isnan(gains)
    usual = max(np.median(gains[judged]), 0) if judged.any() else 0
    high_s_d = documents["s_d"] > documents["s_d_threshold"]
    flags = gains < usual * np.where(high_s_d, LEAST_GAIN_WITH_HIGH_S_D, LEAST_GAIN)
    summary = {
        "total": len(lengths),
        "without_known_words": np.count_nonzero(lengths == 0),
        "judged": np.count_nonzero(judged),
        "fit_no_topic": np.count_nonzero(flags),
        "worst": np.flatnonzero(flags)[np.argsort(gains[flags])[:LISTED]].tolist(),
    }
    return Scores({"documents": summary}, {}, {"fits_no_topic": np.where(judged, flags, np.array(None))})
