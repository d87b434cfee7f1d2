"""A new runner's warm-up: every stage of a training job, on a made-up corpus."""

from collections.abc import Iterator

import numpy as np

from engine.em.tagger import Tagger
from engine.quality.report import standard_report
from engine.tagging.stored_tags import TagWriter, own_runs
from engine.training.warmup import made_up_training


def steps() -> Iterator[object]:
    """Train, tag and measure, a step at a time, so that the caller can stop when a job comes."""
    yield (training := made_up_training())
    for state in training.passes():
        yield state
    model = training.model(state)
    chunker = TagWriter(model, tagger := Tagger(model.em))
    for run in own_runs(training.read.corpus, len(model.keywords)):
        yield from chunker.chunks(run, chunker.tag(run))
    yield standard_report(
        training, state, model, tagger, lambda: chunker.finish(np.arange(len(training.read.corpus)))[1]
    )
