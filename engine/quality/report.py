"""The standard set of measures, which every model gets when its training ends, and those after each pass."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from engine.corpus.arrays import Corpus
from engine.editing.accuracy import accuracy_of
from engine.em.em_model import EmModel
from engine.em.state import State
from engine.em.tagger import Tagger
from engine.means import defined_mean
from engine.model.distances import jaccard, nearest
from engine.model.topic_model import TopicModel
from engine.quality import options
from engine.quality.evaluation_context import EvaluationContext, Scores, sample
from engine.quality.lexicon import Lexicon, frequency_perplexity, zero_share
from engine.quality.measures import independence, measure
from engine.quality.measures.coherence import score_words
from engine.quality.measures.findings import TAGGED_TOKENS, WINDOW, WORDS, judge
from engine.quality.options import Coherence
from engine.quality.verdict import verdict_of
from engine.tagging.stored_tags import TaggedDocuments
from engine.training.run import Training

FORMAT = 1
# The sizes of the samples, by what a token costs.
COUNTED_TOKENS = 2_500_000
PAIRED_TOKENS = 1_000_000

# Topics that leave more than this share of the baseline's perplexity have found no structure.
USELESS_PERPLEXITY = 0.98
HELD_OUT = "perplexity", "why_no_perplexity", "in_sample_perplexity", "baseline_perplexity", "has_structure"

STANDARD: list[options.BuiltIn] = [
    options.Coherence(max_tokens=COUNTED_TOKENS),
    # Over all words most pairs occur once, and their PMI says only how rare the words are.
    options.WeightedCoherence(relevance="top", words=WORDS, window=WINDOW, max_tokens=PAIRED_TOKENS),
    options.Sparsity(max_tokens=TAGGED_TOKENS),
    options.Kernel(),
    options.Distance(kind="jaccard"),
    options.Distance(kind="hellinger"),
    options.Degeneracy(max_tokens=TAGGED_TOKENS),
]


def standard_scores(context: EvaluationContext) -> Scores:
    """The standard set but for perplexity, which only training can measure on held-out text."""
    scores = Scores(
        {"baseline_perplexity": frequency_perplexity(context.lexicon)}, {"share": context.lexicon.p_t}
    )
    for each in STANDARD:
        scores |= measure(context, each)
    scores |= independence.statistics(context, options.Independence(max_tokens=TAGGED_TOKENS, simulations=3))
    return judge(context, scores, PAIRED_TOKENS)


def standard_report(
    training: Training,
    state: State,
    model: TopicModel,
    tagger: Tagger,
    tagged: Callable[[], TaggedDocuments] | None = None,
) -> dict[str, Any]:
    """The report of a model that has just been trained."""
    held_out: dict[str, Any] = {
        "perplexity": state.perplexity,
        "why_no_perplexity": training.why_no_perplexity if state.perplexity is None else None,
        "in_sample_perplexity": state.in_sample_perplexity,
    }
    if state.perplexity and state.baseline_perplexity and state.blended_perplexity:
        best, baseline = min(state.perplexity, state.blended_perplexity), state.baseline_perplexity
        held_out |= {"baseline_perplexity": baseline, "has_structure": best <= USELESS_PERPLEXITY * baseline}
    positions = training.sample.documents if tagged else None
    context = EvaluationContext(model, tagger, measured_corpus(training), tagged=tagged, positions=positions)
    return report_of(context, held_out)


def report_of(context: EvaluationContext, held_out: Mapping[str, Any]) -> dict[str, Any]:
    """The report as it is stored. It holds NumPy values and NaN, and names documents by position.

    `held_out` has the figures that only training can measure; an earlier report will do.
    """
    scores = standard_scores(context)
    del scores.topics["words"], scores.topics["best_documents"]
    by_topic = (
        np.full(len(context.lexicon.p_t), np.nan)
        if context.model.perplexities is None
        else context.model.perplexities
    )
    scores |= Scores(
        {name: held_out[name] for name in HELD_OUT if name in held_out}, {"perplexity": by_topic}
    )
    findings, sizes = (
        [scores.topics[name][t] for t in context.model.live] for name in ("findings", "documents")
    )
    verdict = verdict_of(findings, sizes, scores.model["documents"], held_out.get("has_structure", True))
    accuracy = accuracy_of(context.model.examples, np.asarray(scores.topics["documents"]))
    warnings = [] if verdict.level == "good" else [f"{verdict.summary} {verdict.next_step}"]
    return (
        {"format": FORMAT, "verdict": verdict.model_dump(), "warnings": warnings}
        | {"accuracy": accuracy and accuracy.model_dump()}
        | scores.summary()
    )


def measured_corpus(training: Training) -> Corpus:
    """The sample that the report is of."""
    return training.sample.corpus.shuffled_unless(training.ordered)


def tracker(training: Training) -> Callable[[EmModel], dict[str, float | None]]:
    """A function that gives a model's Φ sparsity, topic variance, coherence and NPMI, as the report will."""
    corpus, options = sample(measured_corpus(training), COUNTED_TOKENS).corpus, Coherence()

    def track(model: EmModel) -> dict[str, float | None]:
        lexicon = Lexicon(model.phi, model.topic_counts)
        top = lexicon.top_only(options.words)
        coherence = score_words([corpus], lexicon.top_words(options.words), options).model
        figures = {
            "phi_sparsity": float(np.mean(zero_share(model.phi, 0))),
            "topic_variance": defined_mean(nearest(jaccard(top, top), lexicon.p_t > 0)[1]),
            "coherence": coherence["coherence"],
            "npmi": coherence["npmi"],
        }
        return {name: None if math.isnan(value) else value for name, value in figures.items()}

    return track
