"""Training: passes over the corpus until it has converged."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from engine.corpus.arrays import Corpus
from engine.corpus.spool import SpooledCorpus
from engine.em.guidance import Guidance
from engine.em.holdout import hold_out
from engine.em.options import FitOptions
from engine.em.perplexity import Halves, halves, perplexity
from engine.em.start import first_counts
from engine.em.state import Progress, State, Stopping, earliest_stop, read_checkpoint
from engine.em.trainer import Trainer
from engine.errors import InputError

NO_GUIDANCE = Guidance()


def fit(
    corpus: Corpus | SpooledCorpus,
    words: int,
    options: FitOptions,
    start: Mapping[str, np.ndarray] | None = None,
    guidance: Guidance = NO_GUIDANCE,
) -> Iterator[State]:
    """Yield the state after each pass. `start` is a checkpoint; one of the last pass is yielded again.

    In a group, the leader's start and its decisions hold for all.
    """
    training, held = hold_out(SpooledCorpus.of(corpus), options.holdout)
    stopping, group = Stopping(held is not None, earliest_stop(options, guidance)), training.group
    if not group.agreed(start is not None):
        start = first_checkpoint(training, words, options, guidance, stopping.begin(options.passes))
    parameters, progress = read_checkpoint(group.leaders(start or {}))
    trainer = Trainer(
        parameters, options, guidance, [training, held] if held else [training], progress.passes
    )
    frequencies = training.word_counts(words) / max(training.tokens, 1)
    sample, scored = held.sample().corpus if held else None, []
    # The model has no weight yet for a word that only the held-out passages have.
    if sample and group.leads and (is_known := frequencies[sample.words] > 0).any():
        scored = list(halves(sample.keep(is_known)))
    del parameters, start

    def state() -> State:
        return State(
            **vars(progress),
            parameters=trainer.parameters,
            shape=trainer.size,
            context=options.context,
            background=guidance.background,
            centres=guidance.centres,
        )

    if progress.stop_reason:
        yield state()
    while not progress.stop_reason:
        progress = advance(trainer, progress, stopping, scored, frequencies)
        yield state()


def advance(
    trainer: Trainer, before: Progress, stopping: Stopping, scored: list[Halves], frequencies: np.ndarray
) -> Progress:
    """Run the next pass, and measure it."""
    number, joined, old = before.passes + 1, stopping.joined(before), trainer.parameters
    after = replace(before, passes=number, in_sample_perplexity=trainer.run_pass(number, joined))
    check_topics(np.asarray(trainer.parameters.topic_counts), number)
    if scored and not joined:
        overall, by_topic, baseline, blended = perplexity(trainer.tagger, scored, frequencies)
        after = replace(after, perplexity=overall, topic_perplexity=by_topic.tolist())
        after = replace(after, baseline_perplexity=baseline, blended_perplexity=blended)
    after = stopping.judge(before, after, partial(trainer.change_since, old))
    return Progress(**trainer.group.agreed(vars(after)))


def check_topics(topic_counts: np.ndarray, number: int) -> None:
    if np.isnan(topic_counts).any():
        raise InputError(
            f"A regularizer's gradient was not finite in pass {number}: check its function and weight."
        )
    if not topic_counts.any():
        raise InputError(
            f"The regularizers left no topic with any word in pass {number}: lower their weights."
        )


def first_checkpoint(
    corpus: SpooledCorpus, words: int, options: FitOptions, guidance: Guidance, progress: Progress
) -> dict[str, np.ndarray]:
    """Where the first pass starts. All members give to the sample, but only the leader works on it."""
    sample = corpus.sample().corpus
    if not corpus.group.leads:
        return {}
    counts = first_counts(sample, words, options, guidance)
    sizes = counts.sum(0)
    counts /= sizes
    return {"phi": counts, "topic_counts": sizes * (corpus.tokens / sizes.sum()), **progress.to_arrays()}
