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


def kernel(study: EvaluationContext, options: Kernel) -> Scores:
    words = lexicon.KERNELS[options.kind](study.lexicon, options.words, options.threshold)
    return Scores.averaged(**lexicon.kernel_measures(study.lexicon, words & (study.lexicon.p_t > 0)))


def distance(study: EvaluationContext, options: Distance) -> Scores:
    kind, phi = options.kind, study.lexicon.phi
    if kind == "jaccard":
        phi = study.lexicon.top_only(options.words)
    between = partial(cressie_read, power=options.power) if kind == "cressie_read" else DISTANCES[kind]
    matrix = study.distances if kind == "hellinger" else between(phi, phi)
    topics, gaps = nearest(matrix, study.lexicon.p_t > 0)
    neighbours = [None if topic < 0 else topic for topic in topics.tolist()]
    return Scores.averaged(**{f"{kind}_distance": gaps}) | Scores(topics={"nearest_topic": neighbours})


def sparsity(study: EvaluationContext, options: Sparsity) -> Scores:
    def of_theta(corpus: Corpus) -> Floats:
        theta = study.tag(corpus).theta
        return np.stack([lexicon.zero_share(theta, 1), lexicon.essential_share(theta, 1)])

    phi, (zeros, essential) = study.lexicon.phi, study.by_document(options.max_tokens, of_theta)
    documents = {"theta_sparsity": zeros, "document_ratio": essential}
    topics = Scores.averaged(
        phi_sparsity=lexicon.zero_share(phi, 0), word_ratio=lexicon.essential_share(phi, 0)
    )
    return topics | Scores({name: defined_mean(values) for name, values in documents.items()}, {}, documents)


def degeneracy(study: EvaluationContext, options: Degeneracy) -> Scores:
    threshold = entr(study.lexicon.p_t).sum() + 1 if options.threshold is None else options.threshold
    plain, background = lexicon.topicality(study.lexicon) < threshold, list(study.model.em.background)

    def shares(corpus: Corpus) -> Floats:
        sums = group_sums(
            corpus.token_documents, np.ones(len(corpus.words)), plain[corpus.words], len(corpus)
        )
        return np.stack([ratio(*sums), study.tag(corpus).theta[:, background].sum(axis=1), corpus.lengths])

    non_topical, in_background, lengths = study.by_document(options.max_tokens, shares)
    documents = {"non_topical_share": non_topical, "background_share": in_background}
    model = {
        name: ratio(np.nansum(values * lengths), np.nansum(lengths)) for name, values in documents.items()
    }
    vocabulary = {
        "non_topical_threshold": threshold,
        "non_topical_words": plain.mean(),
        "background_words": study.lexicon.p_tw[:, background].sum(axis=1).mean(),
    }
    return Scores({name: float(value) for name, value in (model | vocabulary).items()}, {}, documents)
