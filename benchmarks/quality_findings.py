"""How often the findings catch faults that are planted in real models and corpora.

python -m benchmarks.quality_findings CORPORA_FOLDER
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.corpora import load
from engine.corpus import Corpus
from engine.em.infer import Tagger
from engine.model.topic_model import TopicModel
from engine.quality.measures import measure
from engine.quality.options import Findings
from engine.quality.report import standard_scores
from engine.quality.study import Study
from engine.training.options import TrainingOptions
from engine.training.run import prepare

TOPICS, PLANTED, ROUNDS, DOCUMENTS, NOISE = 20, 5, 4, 1000, 100
rng = np.random.default_rng(0)


def main(folder: Path) -> None:
    print("| Corpus | Topics flagged | Merged topics | Duplicates | Noise documents | Real documents |")
    print("|---" * 6 + "|")
    for name in ("bbc", "short", "20ng"):
        texts = (row["text"] for row in load(folder / f"{name}.jsonl.gz"))
        training = prepare(texts, TrainingOptions(topics=TOPICS), {})
        *_, state = training.passes()
        model, corpus = training.model(state), training.corpus
        counts = model.em.phi * model.em.topic_counts
        flagged = sum(map(bool, kinds(model, counts, corpus)))
        merged = sum(kinds(model, merge(counts), corpus)[:PLANTED].count("mixed") for _ in range(ROUNDS))
        twins = sum(kinds(model, double(counts), corpus)[:PLANTED].count("duplicate") for _ in range(ROUNDS))
        real, noise = misfits(model, corpus)
        found = " | ".join(f"{count} of {PLANTED * ROUNDS}" for count in (merged, twins))
        print(f"| `{name}` | {flagged} of {TOPICS} | {found} | {noise:.0%} | {real:.1%} |", flush=True)


def merge(counts: np.ndarray) -> np.ndarray:
    """The first topics are each the sum of two random ones."""
    first, second, rest = np.split(rng.permutation(counts, axis=1), [PLANTED, 2 * PLANTED], axis=1)
    return np.hstack([first + second, rest])


def double(counts: np.ndarray) -> np.ndarray:
    """The first topics each take a random third of the tokens of a random topic."""
    counts = rng.permutation(counts, axis=1).round().astype(int)
    twins = rng.binomial(counts[:, :PLANTED], 1 / 3)
    counts[:, :PLANTED] -= twins
    return np.hstack([twins, counts])


def kinds(model: TopicModel, counts: np.ndarray, corpus: Corpus) -> list[str | None]:
    """The kind of each topic's finding, in a model with these n_wt."""
    em = replace(model.em, phi=np.float32(counts / counts.sum(0)), topic_counts=np.float32(counts.sum(0)))
    findings = standard_scores(Study(replace(model, em=em), Tagger(em), corpus)).topics["findings"]
    return [each[0]["kind"] if each else None for each in findings]


def misfits(model: TopicModel, corpus: Corpus) -> tuple[float, float]:
    """The flagged shares of real documents, and of ones of the median length made of random tokens."""
    real = corpus.select(rng.choice(len(corpus), DOCUMENTS, replace=False))
    noise = rng.choice(corpus.words, (NOISE, int(np.median(corpus.lengths))))
    mixed = Corpus.of([*np.split(real.words, real.offsets[1:-1]), *noise])
    flags = measure(Study(model, Tagger(model.em), mixed), Findings()).documents["fits_no_topic"].astype(bool)
    return flags[:DOCUMENTS].mean(), flags[DOCUMENTS:].mean()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
