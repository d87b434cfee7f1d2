"""Up to 10,000 distinct labelled texts of a corpus, split 70/30."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import load
from benchmarks.training.protocol import post_body

SHORT, LONG = ["banking", "stack", "airline", "headlines", "short"], ["bbc", "20ng"]
DOCUMENTS, POSTS = 10_000, 6_000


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
