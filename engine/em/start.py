"""Where training starts: Φ from clusters of passages, or at random."""

import numpy as np

from engine.em.corpus import Corpus


def random_start(words: int, topics: int, seed: int) -> np.ndarray:
    """Weights for Φ, uniform in (0, 1]."""
    return 1 - np.random.default_rng(seed).random((words, topics), np.float32)


def cluster_start(corpus: Corpus, words: int, topics: int, seed: int) -> np.ndarray:
    from scipy import sparse

    from engine.em.holdout import passages

    rng = np.random.default_rng(seed)
    cut = passages(corpus)
    cut = cut.select(rng.permutation(len(cut))[:6000])
    n = sparse.csr_matrix(
        (np.ones(len(cut.words), np.float32), cut.words, cut.offsets), (len(cut), words), copy=True
    )
    n.sum_duplicates()
    x = n.copy()
    x.data = ((1 + np.log(x.data)) * np.log((1 + len(cut)) / np.bincount(x.indices)[x.indices])).astype(
        np.float32
    )
    x = sparse.diags(1 / np.sqrt(x.multiply(x).sum(1).A1)) @ x
    labels = rng.permutation(len(cut)) % topics
    for _ in range(10):
        members = np.eye(topics, dtype=np.float32)[labels]
        centres = x.T @ members
        labels = (x @ (centres / (np.linalg.norm(centres, axis=0) + 1e-9))).argmax(1)
    return n.T @ np.eye(topics, dtype=np.float32)[labels] + 0.01 * random_start(words, topics, seed)
