"""Documents that fit no topic."""

import numpy as np
from scipy import sparse

from engine.corpus import Corpus
from engine.em.holdout import passages
from engine.means import Floats, group_sums, ratio
from engine.quality.independence import word_probabilities
from engine.quality.lexicon import Lexicon
from engine.quality.scores import Scores
from engine.quality.study import Study

PASSAGE = 100
# One word that the model rules out must not condemn its document.
LEAST_LIFT = 0.1
# As shares of the median gain.
LEAST_GAIN, LEAST_GAIN_WITH_HIGH_S_D = 0.1, 0.3
SHORTEST_JUDGED = 10
LISTED = 100


def context_gains(lexicon: Lexicon, corpus: Corpus) -> Floats:
    """Each document's mean of ln(p(w_i | context) / p(w_i)): 0 where topics predict no better than chance.

    The context's θ is the mean of p(t|w) over the rest of the token's passage, with p(t) in its own place.
    """
    cut, p_tw, words = passages(corpus, PASSAGE), lexicon.p_tw, corpus.words
    weights = np.nan_to_num(ratio(1, lexicon.p_t)).astype(p_tw.dtype)
    holds = sparse.csr_array((np.ones(len(words), p_tw.dtype), words, cut.offsets), (len(cut), len(p_tw)))
    owners = cut.token_documents
    together = word_probabilities(p_tw, holds @ p_tw * weights, owners, words)
    own = np.einsum("wt,wt,t->w", p_tw, p_tw, weights)[words]
    lifts = np.maximum((together - own + 1) / cut.lengths[owners], LEAST_LIFT)
    return ratio(*group_sums(corpus.token_documents, np.ones(len(words)), np.log(lifts), len(corpus)))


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
