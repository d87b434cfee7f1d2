"""python -m benchmarks.training CORPORA_FOLDER [PART ...]"""

import argparse
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import machine
from benchmarks.training import experiments, passes, quality, unbalanced, waiting
from engine.em import devices

PARTS = {
    "quality": quality.compare,
    "own_quality": quality.alone,
    "plot": quality.plot,
    "passes": passes.compare,
    "default_pass": passes.default_pass,
    "topics": passes.with_more_topics,
    "fit": waiting.for_a_fit,
    "http": waiting.through_http,
    "thesis": experiments.of_the_thesis,
    "batches": experiments.with_batches,
    "regularizers": experiments.with_regularizers,
    "unbalanced": unbalanced.recover,
}

# The others are quick extracts of these.
ALL = [name for name in PARTS if name not in ("own_quality", "default_pass")]

parser = argparse.ArgumentParser(prog="python -m benchmarks.training")
parser.add_argument("corpora", type=Path, help="holds 20ng, bbc, short and ru, each as NAME.jsonl.gz")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all, but for extracts")
arguments = parser.parse_args()
folder, parts = arguments.corpora.resolve(), [PARTS[name] for name in arguments.parts or ALL]
devices.configure(None, training=True)
print(machine())
# BigARTM writes its batches and logs into the working directory.
with TemporaryDirectory() as scratch, chdir(scratch):
    for part in parts:
        part(folder)
