"""Documents that fit no topic."""

import numpy as np

from engine.em.corpus import Corpus
from engine.em.perplexity import scores
from engine.quality.means import FLOOR, Floats, defined_mean, group_sums, ratio
from engine.quality.study import Scores, Study

# As shares of the median gain.
LEAST_GAIN, LEAST_GAIN_WITH_HIGH_S_D = 0.1, 0.3
SHORTEST_JUDGED = 10
LISTED = 100


def gain(study: Study, tokens: int | None) -> Scores:
    """The mean of ln(p(w_i | context) / p(w_i)): 0 where topics predict no better than word frequencies."""
    chance = np.log(np.maximum(study.lexicon.p_w, FLOOR))

    def of_documents(corpus: Corpus) -> Floats:
        sums, done = np.zeros((2, len(corpus))), 0
        for owners, likelihood, _ in scores(study.tagger, corpus, "context"):
            gains = np.log(likelihood) - chance[corpus.words[done : done + len(owners)]]
            sums += group_sums(owners, np.ones(len(owners)), gains, len(corpus))
            done += len(owners)
        return ratio(*sums)

    gains = study.by_document(tokens, of_documents)
    return Scores({"gain": defined_mean(gains)}, {}, {"gain": gains})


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
