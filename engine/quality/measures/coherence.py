"""Measures of whether a topic's words belong together."""

import numpy as np
from scipy import sparse

from engine.em.corpus import Corpus
from engine.quality import coherence
from engine.quality.chains import consistency
from engine.quality.cooccurrence import Concordance, document_shares, window_shares
from engine.quality.lexicon import diversity
from engine.quality.means import Floats, Integers
from engine.quality.options import Chains, Coherence, WeightedCoherence
from engine.quality.study import Scores, Study


def top_words(study: Study, options: Coherence) -> Scores:
    top = study.lexicon.top_words(options.words)
    return score_words(study.concordance(options.max_tokens), top, options)


def score_words(concordance: Concordance, top: list[Integers], options: Coherence) -> Scores:
    """The coherence and diversity of these lists of words, one for each topic."""
    count = document_shares if options.count == "documents" else window_shares
    shares = [count(concordance, words, options.window) for words in top]
    pmi, npmi = (
        np.array([coherence.top_word_coherence(each, association) for each in shares])
        for association in (coherence.pmi, coherence.npmi)
    )
    return Scores.averaged(coherence=pmi, npmi=npmi) | Scores({"diversity": diversity(top)})


def weighted(study: Study, options: WeightedCoherence) -> Scores:
    corpus, phi = study.sample(options.max_tokens).corpus, study.lexicon.phi
    ordered = options.frequencies == "ordered_pairs"
    pairs = coherence.find_pairs(corpus, options.window, ordered, options.full_windows)
    joint, product = (
        coherence.document_frequencies(pairs, corpus)
        if options.frequencies == "documents"
        else coherence.pair_frequencies(pairs, ordered)
    )
    coh = coherence.ASSOCIATIONS[options.association](joint, product, options.shift)
    counts = np.bincount(pairs.kinds) if options.name == "intra_text_coherence" else np.ones(len(coh))
    study.tick()
    if options.relevance == "tags":
        coh, counts = coh[pairs.kinds], np.ones(len(pairs.kinds))
        values = coherence.root_weighted_mean(_tags(study, corpus), pairs.left, pairs.right, coh, counts)
    elif options.relevance == "phi":
        values = coherence.root_weighted_mean(phi, pairs.u, pairs.v, coh, counts)
    else:
        values = coherence.threshold_mean(phi, pairs.u, pairs.v, coh, counts, options.epsilon)
    return Scores.averaged(**{options.name: np.where(study.lexicon.p_t > 0, values, np.nan)})


def _tags(study: Study, corpus: Corpus) -> Floats:
    _, topics, p, theta = study.tag(corpus)
    starts = np.arange(0, p.size + 1, p.shape[1])
    return sparse.csr_array((p.ravel(), topics.ravel(), starts), (len(p), theta.shape[1]))


def chains(study: Study, options: Chains) -> Scores:
    marked = [chain for fragment in options.fragments for chain in fragment]
    ids = {word: study.model.vocabulary.index(word) for chain in marked for word in chain}
    known = Corpus.of([[id for word in chain if (id := ids[word]) is not None] for chain in marked])
    fragments = np.repeat(np.arange(len(options.fragments)), [len(each) for each in options.fragments])
    found = consistency(study.lexicon.p_tw, known, fragments)
    model = {
        "separation": found.separation,
        "chains": int(found.chains.sum()),
        "unknown_words": [word for word, index in ids.items() if index is None],
    }
    return Scores.averaged(consistency=found.topics) | Scores(model, {"chains": found.chains.astype(int)})
