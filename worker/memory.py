"""A job's memory: estimated before training, and watched while any job runs."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from store.problems import Problem
from store.settings import GIB, settings

if TYPE_CHECKING:  # The supervisor imports this module, and has no use for JAX.
    from engine.training.host import TrainingSize

# What a job may add to its process whatever its size: compiled code, language tables, an encoder, a sample.
OVERHEAD_BYTES = 3 * GIB // 2
# Arrays of the shape of Φ.
SHARED_COPIES, COPIES_A_DEVICE = 11, 2
BYTES_A_DOCUMENT, BYTES_A_BATCH_TOKEN = 60, 30
REMEDY = "Ask for fewer topics, words or documents"


def training_bytes(size: "TrainingSize", devices: int) -> int:
    """About the most that training takes, besides the overhead. See benchmarks/memory.py."""
    # On the devices Φ has topics in sixteens, and up to a quarter more rows than words.
    padded_phi = 4 * (size.words * 5 // 4) * 16 * math.ceil(size.topics / 16)
    return (
        padded_phi * (SHARED_COPIES + COPIES_A_DEVICE * devices)
        + BYTES_A_DOCUMENT * size.documents
        + BYTES_A_BATCH_TOKEN * size.batch_tokens
    )


def check_training_size(size: "TrainingSize", devices: int) -> None:
    """Refuse a training that would outgrow the limit, before it allocates its arrays."""
    limit, needed = settings().max_job_bytes, training_bytes(size, devices)
    if needed > limit:
        raise Problem(
            422,
            f"{size.words:,} words × {size.topics:,} topics, on {size.documents:,} documents, need about "
            f"{needed:,} bytes, over the limit of {limit:,} (CONTOPIC_MAX_JOB_BYTES). Ask for fewer topics"
            f"{', lower batches.size' if size.batch_tokens else ''} or set vocabulary.max_words.",
        )


def out_of_memory() -> Problem:
    """The end of a job that the worker's machine is too small for."""
    return Problem(507, f"The worker ran out of memory. {REMEDY}, or give it more.")


def is_out_of_memory(error: Exception) -> bool:
    """Whether an allocation failed. XLA says so only in its message."""
    from jax.errors import JaxRuntimeError

    if isinstance(error, JaxRuntimeError):
        return bool(re.search("RESOURCE_EXHAUSTED|Out of memory", str(error)))
    return isinstance(error, MemoryError)


class MemoryWatch:
    """The memory of the process that runs a job, from the job's start."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._resident_before, self._kills_before = self._resident(), kernel_kills()

    def excess(self) -> Problem | None:
        """Why the job must end, if it has outgrown its limit."""
        limit, taken = settings().max_job_bytes, self._resident() - self._resident_before
        if taken <= limit + OVERHEAD_BYTES:
            return None
        detail = (
            f"The job took {taken:,} bytes of memory, over the limit of {limit:,} (CONTOPIC_MAX_JOB_BYTES)."
        )
        return Problem(507, f"{detail} {REMEDY}, or raise the limit.")

    def ran_out(self) -> bool:
        """Whether the kernel has meanwhile killed a process for want of memory."""
        return kernel_kills() > self._kills_before

    def _resident(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self._pid).memory_info().rss
        return 0


def kernel_kills() -> int:
    """How many processes Linux has killed for want of memory, the machine's or a container's."""
    with suppress(OSError):
        return sum(map(int, re.findall(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE)))
    return 0
