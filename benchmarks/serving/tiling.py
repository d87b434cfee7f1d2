"""The peers of our segments. Each scores the gaps between sentences; a cut is a deep valley of the scores."""

from itertools import pairwise

import numpy as np
import tomotopy
from numpy.typing import NDArray

Sentences = list[list[str]]


def text_tiling(sentences: Sentences, window: int) -> NDArray[np.floating]:
    """Hearst's block comparison: the cosine between the word counts on the two sides of each gap."""
    words, columns = np.unique([word for sentence in sentences for word in sentence], return_inverse=True)
    counts = np.zeros((len(sentences), len(words)))
    np.add.at(counts, (np.repeat(np.arange(len(sentences)), [*map(len, sentences)]), columns), 1)
    return _compare_blocks(counts, window)


class Lda:
    """tomotopy's LDA after 1000 sweeps, with two ways to slide a window."""

    def __init__(self, documents: list[Sentences], topics: int) -> None:
        self.model = tomotopy.LDAModel(k=topics, seed=0)
        for sentences in documents:
            self.model.add_doc(_words(sentences))
        self.model.train(1000, workers=1)
        self.rows = {word: row for row, word in enumerate(self.model.used_vocabs)}
        self.phi = np.transpose([self.model.get_topic_word_dist(topic) for topic in range(topics)])

    def window_thetas(self, sentences: Sentences, window: int) -> NDArray[np.floating]:
        """The cosine between the θ inferred for the windows before and after each gap."""
        gaps = range(1, len(sentences))
        windows = [sentences[max(first, 0) : first + window] for first in range(1 - window, len(sentences))]
        theta = self._infer(windows)
        return _cosine(theta[: len(gaps)], theta[window:])

    def topic_tiling(self, sentences: Sentences, window: int) -> NDArray[np.floating]:
        """Riedl and Biemann's: block comparison of the tokens' topics, φ_wt θ_td, in place of their words."""
        [theta] = self._infer([sentences])
        joints = [self.phi[[self.rows[word] for word in sentence]] * theta for sentence in sentences]
        return _compare_blocks(np.array([(p / p.sum(1, keepdims=True)).sum(0) for p in joints]), window)

    def _infer(self, texts: list[Sentences]) -> NDArray[np.floating]:
        theta = np.tile(self.model.alpha, (len(texts), 1))
        filled = [number for number, text in enumerate(texts) if any(text)]
        theta[filled] = self.model.infer([self.model.make_doc(_words(texts[number])) for number in filled])[0]
        return theta


def depths(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """How far each local minimum lies below the peaks on its two sides; 0 elsewhere."""
    peaks = np.array([scores, scores])
    for side in peaks[0], peaks[1][::-1]:
        for gap, (before, here) in enumerate(pairwise(side.tolist()), 1):
            side[gap] = side[gap - 1] if before >= here else here
    padded = np.pad(scores, 1, constant_values=np.inf)
    return (peaks.sum(0) - 2 * scores) * ((scores < padded[:-2]) & (scores <= padded[2:]))


def _compare_blocks(vectors: NDArray[np.floating], window: int) -> NDArray[np.floating]:
    totals, gaps = np.pad(vectors, [(1, 0), (0, 0)]).cumsum(0), np.arange(1, len(vectors))
    before, after = (totals.take(gaps + step, 0, mode="clip") for step in (-window, window))
    return _cosine(totals[gaps] - before, after - totals[gaps])


def _cosine(first: NDArray[np.floating], second: NDArray[np.floating]) -> NDArray[np.floating]:
    norms = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return (first * second).sum(1) / norms.clip(1e-30)


def _words(sentences: Sentences) -> list[str]:
    return [word for sentence in sentences for word in sentence]
