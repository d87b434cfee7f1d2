"""Measures of whether a topic's words belong together."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from engine.corpus.arrays import Corpus
from engine.means import Floats, Integers, ratio
from engine.quality import coherence
from engine.quality.coherence import consistency
from engine.quality.cooccurrence import by_documents, by_windows, frequencies
from engine.quality.evaluation_context import EvaluationContext, Scores
from engine.quality.lexicon import diversity
from engine.quality.options import Chains, Coherence, WeightedCoherence

COUNTERS = {
    None: (by_documents, by_windows),
    "documents": (by_documents,),
    "windows": (by_windows,),
}


def top_words(context: EvaluationContext, options: Coherence) -> Scores:
    rank = context.lexicon.shown_words if options.ranking == "shown" else context.lexicon.top_words
    parts = (part for part, _ in context.batches(options.max_tokens))
    return score_words(parts, rank(options.words), options)


def score_words(parts: Iterable[Corpus], top: list[Integers], options: Coherence) -> Scores:
    """The coherence and diversity of these lists of words, one for each topic."""
    counted = frequencies(parts, top, options.window, *COUNTERS[options.count])
    pmi, npmi = (
        np.array([coherence.top_word_coherence(each, association) for each in found.shares])
        for found, association in ((counted[0], coherence.pmi), (counted[-1], coherence.npmi))
    )
    return Scores.averaged(coherence=pmi, npmi=npmi) | Scores({"diversity": diversity(top)})


def weighted(context: EvaluationContext, options: WeightedCoherence) -> Scores:
    values = (_over_top_words if options.relevance == "top" else _over_all_words)(context, options)
    return Scores.averaged(**{options.name: np.where(context.lexicon.p_t > 0, values, np.nan)})


def _over_top_words(context: EvaluationContext, options: WeightedCoherence) -> Floats:
    counted = context.pair_frequencies(options.max_tokens, options.words, options.window)
    sums = []
    for topic, words in enumerate(context.lexicon.top_words(options.words)):
        u, v, joint, product = coherence.top_pairs(counted.shares[topic])
        phi = context.lexicon.phi[words, topic]
        rel = np.sqrt(phi[u] * phi[v]) * (joint if options.name == "intra_text_coherence" else joint > 0)
        sums.append(
            (rel @ coherence.ASSOCIATIONS[options.association](joint, product, options.shift), rel.sum())
        )
    return ratio(*np.transpose(sums))


def _over_all_words(context: EvaluationContext, options: WeightedCoherence) -> Floats:
    corpus, phi = context.sample(options.max_tokens).corpus, context.lexicon.phi
    ordered = options.frequencies == "ordered_pairs"
    pairs = coherence.find_pairs(corpus, options.window, ordered, options.full_windows)
    joint, product = (
        coherence.document_frequencies(pairs, corpus)
        if options.frequencies == "documents"
        else coherence.pair_frequencies(pairs, ordered)
    )
    coh = coherence.ASSOCIATIONS[options.association](joint, product, options.shift)
    counts = np.bincount(pairs.kinds) if options.name == "intra_text_coherence" else np.ones(len(coh))
    context.tick()
    if options.relevance == "tags":
        coh, counts = coh[pairs.kinds], np.ones(len(pairs.kinds))
        return coherence.root_weighted_mean(_tags(context, corpus), pairs.left, pairs.right, coh, counts)
    if options.relevance == "phi":
        return coherence.root_weighted_mean(phi, pairs.u, pairs.v, coh, counts)
    return coherence.threshold_mean(phi, pairs.u, pairs.v, coh, counts, options.epsilon)


def _tags(context: EvaluationContext, corpus: Corpus) -> Floats:
    _, topics, p, theta = context.tag(corpus)
    starts = np.arange(0, p.size + 1, p.shape[1])
    return sparse.csr_array((p.ravel(), topics.ravel(), starts), (len(p), theta.shape[1]))


def chains(context: EvaluationContext, options: Chains) -> Scores:
    marked = [chain for fragment in options.fragments for chain in fragment]
    ids = {word: context.model.vocabulary.index(word) for chain in marked for word in chain}
    known = Corpus.of([[id for word in chain if (id := ids[word]) is not None] for chain in marked])
    fragments = np.repeat(np.arange(len(options.fragments)), [len(each) for each in options.fragments])
    found = consistency(context.lexicon.p_tw, known, fragments)
    model = {
        "separation": found.separation,
        "chains": int(found.chains.sum()),
        "unknown_words": [word for word, index in ids.items() if index is None],
    }
    return Scores.averaged(consistency=found.topics) | Scores(model, {"chains": found.chains.astype(int)})
