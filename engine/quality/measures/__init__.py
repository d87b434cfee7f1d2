"""Each measure as a function of an `EvaluationContext` and its options."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.quality.evaluation_context import EvaluationContext, Scores
from engine.quality.measures import coherence, findings, independence, lexical, prediction
from engine.quality.options import InstalledMeasure, MeasureOptions

MEASURES: dict[str, Callable[[EvaluationContext, Any], Scores]] = {
    "perplexity": prediction.perplexity,
    "coherence": coherence.top_words,
    "weighted_coherence": coherence.weighted,
    "intra_text_coherence": coherence.weighted,
    "chains": coherence.chains,
    "kernel": lexical.kernel,
    "distance": lexical.distance,
    "sparsity": lexical.sparsity,
    "degeneracy": lexical.degeneracy,
    "independence": independence.statistics,
    "findings": findings.findings,
}


def measure(context: EvaluationContext, options: MeasureOptions) -> Scores:
    """Take the measure that the options name."""
    return MEASURES.get(options.name, _installed)(context, options)


def _installed(context: EvaluationContext, options: InstalledMeasure) -> Scores:
    """An operator's function gives a number for the model, an array with one for each topic, or `Scores`."""
    found = options.load()(context)
    if isinstance(found, Scores):
        return found
    values = np.asarray(found, float)
    if values.shape not in ((), context.lexicon.p_t.shape):
        raise InputError(f"The measure {options.name} must give one number, or one for each topic.")
    return Scores.averaged(**{options.name: values}) if values.ndim else Scores({options.name: float(values)})
