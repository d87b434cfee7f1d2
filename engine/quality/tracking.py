"""The thesis's measures, pass by pass. Its fourth, perplexity, is tracked by training itself."""

import math
from collections.abc import Callable

import numpy as np

from engine.em.model import EmModel
from engine.means import defined_mean
from engine.model.distances import jaccard, nearest
from engine.quality.lexicon import Lexicon, zero_share
from engine.quality.measures.coherence import score_words
from engine.quality.options import Coherence
from engine.quality.report import COUNTED_TOKENS, measured_corpus
from engine.quality.samples import sample
from engine.training.run import Training


def tracker(training: Training) -> Callable[[EmModel], dict[str, float | None]]:
    """A function that gives a model's Φ sparsity, topic variance, coherence and NPMI, as the report will."""
    corpus, options = sample(measured_corpus(training), COUNTED_TOKENS).corpus, Coherence()

    def track(model: EmModel) -> dict[str, float | None]:
        lexicon = Lexicon(model.phi, model.topic_counts)
        top = lexicon.top_only(options.words)
        coherence = score_words(corpus, lexicon.top_words(options.words), options).model
        figures = {
            "phi_sparsity": float(np.mean(zero_share(model.phi, 0))),
            "topic_variance": defined_mean(nearest(jaccard(top, top), lexicon.p_t > 0)[1]),
            "coherence": coherence["coherence"],
            "npmi": coherence["npmi"],
        }
        return {name: None if math.isnan(value) else value for name, value in figures.items()}

    return track
