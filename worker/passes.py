"""The passes of a training job: reported as they end, and saved now and then."""

import time

from engine.em.state import State
from engine.quality.report import tracker
from engine.training.run import Training
from store.settings import settings
from worker.job import Job

# A checkpoint of a large model is slow, so they are spaced to cost at most a twentieth of the time.
CHECKPOINT_SPACING = 20


def run_passes(job: Job, training: Training) -> State:
    """Train to the end, from the job's last checkpoint if it has one."""
    interval = settings().checkpoint_seconds
    track = tracker(training) if training.options.track and job.group.leads else None
    began = saved = time.monotonic()
    for state in training.passes(job.checkpoint() if job.group.leads else None):
        seconds, began = time.monotonic() - began, time.monotonic()
        job.record(
            "training",
            state.passes,
            state.planned_passes,
            seconds=round(seconds, 4),
            seconds_left=round(seconds * (state.planned_passes - state.passes), 1),
            perplexity=state.perplexity,
            in_sample_perplexity=state.in_sample_perplexity,
            **(track(state.model) if track else {}),
        )
        if job.group.leads and state.stop_reason is None and began - saved >= interval:
            job.save_checkpoint(state.to_arrays())
            saved = time.monotonic()
            interval = max(settings().checkpoint_seconds, CHECKPOINT_SPACING * (saved - began))
    return state
