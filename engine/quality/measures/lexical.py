"""Measures of how words and documents are spread over topics."""

from functools import partial

import numpy as np
from scipy.special import entr

from engine.corpus.arrays import Corpus
from engine.means import Floats, defined_mean, group_sums, ratio
from engine.model.distances import DISTANCES, cressie_read, nearest
from engine.quality import lexicon
from engine.quality.evaluation_context import EvaluationContext, Scores
from engine.quality.options import Degeneracy, Distance, Kernel, Sparsity


def kernel(context: EvaluationContext, options: Kernel) -> Scores:
    words = lexicon.KERNELS[options.kind](context.lexicon, options.words, options.threshold)
    return Scores.averaged(**lexicon.kernel_measures(context.lexicon, words & (context.lexicon.p_t > 0)))


def distance(context: EvaluationContext, options: Distance) -> Scores:
    kind, phi = options.kind, context.lexicon.phi
    if kind == "jaccard":
        phi = context.lexicon.top_only(options.words)
    between = partial(cressie_read, power=options.power) if kind == "cressie_read" else DISTANCES[kind]
    matrix = context.distances if kind == "hellinger" else between(phi, phi)
    topics, gaps = nearest(matrix, context.lexicon.p_t > 0)
    neighbours = [None if topic < 0 else topic for topic in topics.tolist()]
    return Scores.averaged(**{f"{kind}_distance": gaps}) | Scores(topics={"nearest_topic": neighbours})


def sparsity(context: EvaluationContext, options: Sparsity) -> Scores:
    def of_theta(corpus: Corpus) -> Floats:
        theta = context.tag(corpus).theta
        return np.stack([lexicon.zero_share(theta, 1), lexicon.essential_share(theta, 1)])

    phi, (zeros, essential) = context.lexicon.phi, context.by_document(options.max_tokens, of_theta)
    documents = {"theta_sparsity": zeros, "document_ratio": essential}
    topics = Scores.averaged(
        phi_sparsity=lexicon.zero_share(phi, 0), word_ratio=lexicon.essential_share(phi, 0)
    )
    return topics | Scores({name: defined_mean(values) for name, values in documents.items()}, {}, documents)


def degeneracy(context: EvaluationContext, options: Degeneracy) -> Scores:
    threshold = entr(context.lexicon.p_t).sum() + 1 if options.threshold is None else options.threshold
    plain, background = lexicon.topicality(context.lexicon) < threshold, list(context.model.em.background)

    def shares(corpus: Corpus) -> Floats:
        sums = group_sums(
            corpus.token_documents, np.ones(len(corpus.words)), plain[corpus.words], len(corpus)
        )
        return np.stack([ratio(*sums), context.tag(corpus).theta[:, background].sum(axis=1), corpus.lengths])

    non_topical, in_background, lengths = context.by_document(options.max_tokens, shares)
    documents = {"non_topical_share": non_topical, "background_share": in_background}
    model = {
        name: ratio(np.nansum(values * lengths), np.nansum(lengths)) for name, values in documents.items()
    }
    vocabulary = {
        "non_topical_threshold": threshold,
        "non_topical_words": plain.mean(),
        "background_words": context.lexicon.p_tw[:, background].sum(axis=1).mean(),
    }
    return Scores({name: float(value) for name, value in (model | vocabulary).items()}, {}, documents)
