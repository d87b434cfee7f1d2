"""Checks and times the engine on whatever devices JAX finds. Needs only JAX and threadpoolctl.

python -m benchmarks.gpu 20ng.jsonl.gz
"""

import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import jax
import numpy as np

from benchmarks.corpora import load
from engine.corpus.arrays import Corpus
from engine.em import devices
from engine.em.em_model import EmModel
from engine.em.fit import fit
from engine.em.guidance import Guidance, Regularizer
from engine.em.options import THESIS_CONTEXT, FitOptions
from engine.em.tagger import Tagger
from engine.training.regularizers.functions import decorrelation

PASSES, TOPICS, COMMONEST = 50, 100, 100
TOLERANCE = 1e-3
PRESETS = {
    "thesis": ({"context": THESIS_CONTEXT, "start": "random"}, Guidance()),
    "default": ({"holdout": 0.02}, Guidance((Regularizer(decorrelation, None, None, 0.05, limit=0.5),))),
}


def read(path: str) -> Corpus:
    """Runs of three or more letters, but for the commonest words."""
    documents = [re.findall(r"[^\W\d_]{3,}", row["text"].lower()) for row in load(path)]
    ranked = Counter(word for document in documents for word in document).most_common()[COMMONEST:]
    ids = {word: number for number, (word, _) in enumerate(ranked)}
    return Corpus.of([[ids[word] for word in document if word in ids] for document in documents])


def train(corpus: Corpus, preset: str, passes: int, topics: int = TOPICS) -> tuple[EmModel, list[float]]:
    """The model, and the clock before the start and after each pass."""
    (options, guidance), clock = PRESETS[preset], [time.perf_counter()]
    for state in fit(
        corpus, corpus.words.max() + 1, FitOptions(topics, 0, passes, **options), None, guidance
    ):
        jax.block_until_ready(state.parameters)
        clock.append(time.perf_counter())
    return state.model, clock


def small_results(corpus: Corpus) -> dict[str, np.ndarray]:
    """For each preset, Φ and θ after three passes over 1,000 documents."""
    part = corpus.slice(0, 1000)
    part = Corpus(np.unique(part.words, return_inverse=True)[1].astype(np.int32), part.offsets)
    models = {preset: train(part, preset, 3, 10)[0] for preset in PRESETS}
    return {preset: np.vstack([model.phi, Tagger(model).theta(part)]) for preset, model in models.items()}


def check(path: str, corpus: Corpus) -> None:
    """Compare with the same code on the CPU, in a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "cpu.npz"
        subprocess.run([sys.executable, "-m", "benchmarks.gpu", path, file], check=True)
        for preset, values in small_results(corpus).items():
            difference = abs(values - np.load(file)[preset]).max()
            print(f"{preset}: Φ and θ differ from the CPU's by at most {difference:.1e}")
            if not difference < TOLERANCE:
                sys.exit(f"That is more than {TOLERANCE}.")


def measure(corpus: Corpus) -> None:
    print(f"\n| Preset | Run | Start and pass 1, s | Median pass, ms | All {PASSES} passes, s | Tagging, s |")
    print("|---|---|--:|--:|--:|--:|")
    for preset in PRESETS:
        for run in ("cold", "warm"):
            model, clock = train(corpus, preset, PASSES)
            steps, began = np.diff(clock), time.perf_counter()
            Tagger(model).tag(corpus)
            figures = steps[0], 1000 * np.median(steps), steps.sum(), time.perf_counter() - began
            print(f"| {preset} | {run} |", " | ".join(f"{each:.2f}" for each in figures), "|", flush=True)


def main(path: str, cpu_results: str | None = None) -> None:
    devices.configure(None, training=cpu_results is None)
    corpus = read(path)
    if cpu_results:
        np.savez(cpu_results, **small_results(corpus))
        return
    print(f"{devices.mesh().size} × {jax.local_devices()[0].device_kind}, JAX {jax.__version__}")
    print(f"{len(corpus.words):,} tokens, {corpus.words.max() + 1:,} words, {TOPICS} topics")
    measure(corpus)
    check(path, corpus)


if __name__ == "__main__":
    main(*sys.argv[1:])
