"""Planted topics whose sizes differ 100 to 1: how many come back, with and without each regularizer."""

from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.tables import show
from benchmarks.training import ours
from engine.corpus.arrays import Corpus

TOPICS, WORDS, DOCUMENTS = 20, 5000, 5000
PASSAGES, PASSAGE = 3, 40
SEEDS = range(5)
SAME_TOPIC = 0.5  # Hellinger distance
REGULARIZERS = None, "semantic_homogeneity", "balancing", "decorrelation"


def planted(random: np.random.Generator) -> tuple[np.ndarray, Corpus]:
    """Φ, and documents whose passages each have one topic. A fifth of each topic is words common to all."""
    zipf = 1 / np.arange(1, WORDS + 1) / (1 / np.arange(1, WORDS + 1)).sum()
    phi = 0.8 * random.dirichlet(np.full(WORDS, 0.02), TOPICS) + 0.2 * zipf
    sizes = np.geomspace(100, 1, TOPICS)
    topics = random.choice(TOPICS, DOCUMENTS * PASSAGES, p=sizes / sizes.sum())
    tokens = np.array([random.choice(WORDS, PASSAGE, p=phi[topic]) for topic in topics])
    return phi.T, Corpus.of(list(tokens.reshape(DOCUMENTS, -1)))


def found(phi: np.ndarray, counts: np.ndarray) -> int:
    """The planted topics that have a trained topic of their own near them."""
    distances = np.sqrt(np.maximum(1 - np.sqrt(phi.T) @ np.sqrt(counts / (counts.sum(0) + 1e-12)), 0))
    return int((distances[linear_sum_assignment(distances)] < SAME_TOPIC).sum())


def recover(_: Path) -> None:
    cases, rows = [planted(np.random.default_rng(seed)) for seed in SEEDS], []
    for name in REGULARIZERS:
        row: dict[str, object] = {"Regularizer": f"`{name}`" if name else "None"}
        for start in "clusters", "random":
            request = {"start": start, "regularizers": [{"name": name}] if name else []}
            counts = [
                found(phi, ours.contopic(text, WORDS, TOPICS, 0, **request).counts) for phi, text in cases
            ]
            row[f"`start`: `{start}`"] = f"{np.mean(counts):.1f} ({min(counts)} to {max(counts)})"
        rows.append(row)
    show(f"Planted topics found, of {TOPICS}", rows)
