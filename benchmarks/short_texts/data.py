"""Up to 10,000 distinct labelled texts of a corpus, split 70/30."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import load
from benchmarks.training.protocol import post_body

SHORT, LONG = ["banking", "stack", "airline", "headlines", "short"], ["bbc", "20ng"]
DOCUMENTS, POSTS = 10_000, 6_000
TOGETHER, TESTED_TOGETHER = "together", 3000


class Labelled(NamedTuple):
    train: list[str]
    test: list[str]
    train_labels: np.ndarray
    test_labels: np.ndarray

    @property
    def topics(self) -> int:
        return len({*self.train_labels.tolist(), *self.test_labels.tolist()})


def labelled(folder: Path, name: str) -> Labelled:
    """Posts of 20 Newsgroups lose their headers, signatures and quotes."""
    if name == TOGETHER:
        return _together(folder)
    clean, limit = (post_body, POSTS) if name == "20ng" else (str, DOCUMENTS)
    rows = {
        clean(row["text"]): row["label"]
        for row in load(folder / f"{name}.jsonl.gz")
        if row["label"] is not None
    }
    distinct = [text for text in rows if text.strip()]
    texts = [distinct[number] for number in np.random.default_rng(0).permutation(len(distinct))[:limit]]
    labels, cut = (
        np.unique([str(rows[text]) for text in texts], return_inverse=True)[1],
        int(0.7 * len(texts)),
    )
    return Labelled(texts[:cut], texts[cut:], labels[:cut], labels[cut:])


def _together(folder: Path) -> Labelled:
    """All texts of the short corpora and of `apps`. The test texts have labels, and are not trained on."""
    rows = [(name, row) for name in [*SHORT, "apps"] for row in load(folder / f"{name}.jsonl.gz")]
    rows = [rows[number] for number in np.random.default_rng(0).permutation(len(rows))]
    rows.sort(key=lambda each: each[1].get("label") is None)
    texts = [row["text"] for _, row in rows]
    labels = np.unique([f"{name} {row.get('label')}" for name, row in rows], return_inverse=True)[1]
    order = TESTED_TOGETHER + np.random.default_rng(0).permutation(len(rows) - TESTED_TOGETHER)
    train = [texts[number] for number in order]
    return Labelled(train, texts[:TESTED_TOGETHER], labels[order], labels[:TESTED_TOGETHER])
