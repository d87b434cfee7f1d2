"""Sharing a machine's GPUs out among its workers."""

import os
import tempfile
from itertools import count
from pathlib import Path

from store.tempdirs import lock

VISIBLE = "CUDA_VISIBLE_DEVICES"


def reserve() -> None:
    """Show this process's runners only the first GPU that no other worker has, unless the operator chose."""
    if VISIBLE in os.environ:
        return
    for index in count():
        folder = Path(tempfile.gettempdir(), f"contopic-gpu-{index}")
        folder.mkdir(exist_ok=True)
        if lock(folder) is not None:
            os.environ[VISIBLE] = str(index)
            return
