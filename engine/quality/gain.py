"""How much the topics help to predict the words of a document."""

import numpy as np
from scipy import sparse

from engine.em.corpus import Corpus
from engine.em.holdout import passages
from engine.quality.independence import word_probabilities
from engine.quality.lexicon import Lexicon
from engine.quality.means import Floats, group_sums, ratio
from engine.quality.samples import token_documents

PASSAGE = 100
# One word that the model rules out must not condemn its document.
LEAST_LIFT = 0.1


def context_gains(lexicon: Lexicon, corpus: Corpus) -> Floats:
    """Each document's mean of ln(p(w_i | context) / p(w_i)): 0 where topics predict no better than chance.

    The context's θ is the mean of p(t|w) over the rest of the token's passage, with p(t) in its own place.
    """
    cut, p_tw, words = passages(corpus, PASSAGE), lexicon.p_tw, corpus.words
    weights = np.nan_to_num(ratio(1, lexicon.p_t)).astype(p_tw.dtype)
    holds = sparse.csr_array((np.ones(len(words), p_tw.dtype), words, cut.offsets), (len(cut), len(p_tw)))
    owners = token_documents(cut)
    together = word_probabilities(p_tw, holds @ p_tw * weights, owners, words)
    own = np.einsum("wt,wt,t->w", p_tw, p_tw, weights)[words]
    lifts = np.maximum((together - own + 1) / cut.lengths[owners], LEAST_LIFT)
    return ratio(*group_sums(token_documents(corpus), np.ones(len(words)), np.log(lifts), len(corpus)))
