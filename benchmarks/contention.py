"""Training on many short documents, again and again, while other processes keep the cores busy.

python -m benchmarks.contention corpus.jsonl.gz [--copies 40] [--runs 30] [--spinners 2]
"""

import argparse
import faulthandler
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.corpora import load
from engine.em import devices
from engine.training.options import TrainingOptions
from engine.training.run import prepare
from store.settings import settings

OPTIONS = TrainingOptions.model_validate({"topics": 100, "passes": 20, "holdout": 0})
PASS_SECONDS = 60


def run(texts: list[str], runs: int) -> None:
    """Train so often. A pass that hangs ends the process, with every thread's stack."""
    training = prepare(texts, OPTIONS, {})
    print(f"{len(texts):,} documents, {training.trained_on.tokens:,} tokens, {devices.mesh().size} devices")
    for number in range(1, runs + 1):
        started = time.monotonic()
        for _ in training.passes():
            faulthandler.dump_traceback_later(PASS_SECONDS, exit=True)
        faulthandler.cancel_dump_traceback_later()
        print(f"run {number} ended after {time.monotonic() - started:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--copies", type=int, default=40, help="of the corpus")
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--spinners", type=int, default=2, help="processes that only keep a core busy")
    options = parser.parse_args()
    devices.configure(settings().cache_dir, training=True)
    texts = [row["text"] for row in load(options.corpus)]
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
    with ExitStack() as stack:
        for _ in range(options.spinners):
            stack.callback(subprocess.Popen([sys.executable, "-c", spin]).kill)
        run(texts * options.copies, options.runs)


if __name__ == "__main__":
    main()
