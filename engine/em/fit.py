"""Training: passes over the corpus until it has converged."""

from collections.abc import Iterator, Mapping

import numpy as np

from engine.em.corpus import Corpus
from engine.em.holdout import hold_out
from engine.em.options import MAX_PASSES, FitOptions
from engine.em.perplexity import perplexity
from engine.em.regularizers import Guidance
from engine.em.start import cluster_start, random_start
from engine.em.state import Progress, State, StopReason, read_checkpoint
from engine.em.steps import Parameters, distance
from engine.em.trainer import Trainer

LEAST_GAIN = 0.001
LEAST_CHANGE = 0.002
# The held-out passages join the training for this many last passes.
JOINED_PASSES = 2
NO_GUIDANCE = Guidance()


def fit(
    corpus: Corpus,
    words: int,
    options: FitOptions,
    start: Mapping[str, np.ndarray] | None = None,
    guidance: Guidance = NO_GUIDANCE,
) -> Iterator[State]:
    """Yield the state after each pass. `start` is a checkpoint: the arrays of such a state."""
    training, held = hold_out(corpus, options.holdout)
    parameters, progress = (
        (first_parameters(training, words, options), Progress(last_pass=options.passes))
        if start is None
        else read_checkpoint(start)
    )
    trainer = Trainer(parameters, options, guidance.regularizers, training, held, progress.passes)
    scored = held and held.keep(np.isin(held.words, training.words, kind="table"))
    scored = scored if scored and len(scored.words) else None
    joining = JOINED_PASSES if held else 0
    settled = max((each.start + each.ramp for each in guidance.regularizers), default=0)
    while True:
        if progress.passes == progress.last_pass:
            return
        number, before, old = progress.passes + 1, progress.perplexity, trainer.parameters
        joined = progress.last_pass is not None and number > max(
            progress.last_pass - joining, min(1, progress.last_pass - 1)
        )
        progress = progress._replace(passes=number, in_sample_perplexity=trainer.run_pass(number, joined))
        if scored and not joined:
            overall, by_topic = perplexity(trainer.tagger, scored)
            progress = progress._replace(perplexity=overall, topic_perplexity=by_topic.tolist())
        if progress.last_pass is None:
            reason: StopReason | None = None
            if (
                number >= settled
                and before
                and progress.perplexity
                and progress.perplexity > before * (1 - LEAST_GAIN)
            ):
                reason = "perplexity_converged"
            elif number >= settled and not scored and distance(old, trainer.parameters) < LEAST_CHANGE:
                reason = "phi_converged"
            elif number + joining >= max(MAX_PASSES, settled + joining):
                reason = "pass_limit"
            if reason:
                progress = progress._replace(last_pass=number + joining, reason=reason)
        yield State(
            number,
            progress.last_pass or max(MAX_PASSES, settled + joining),
            progress.reason if number == progress.last_pass else None,
            progress.perplexity,
            progress.topic_perplexity,
            progress.in_sample_perplexity,
            progress,
            trainer.parameters,
            (words, options.topics),
            options.context,
        )


def first_parameters(corpus: Corpus, words: int, options: FitOptions) -> Parameters:
    topics, tokens = options.topics, len(corpus.words)
    if options.start == "random":
        weights, sizes = random_start(words, topics, options.seed), np.ones(topics)
    else:
        weights = cluster_start(corpus, words, topics, options.seed)
        sizes = weights.sum(0)
    return Parameters(weights / weights.sum(0), sizes * tokens / sizes.sum())  # type: ignore[arg-type]
