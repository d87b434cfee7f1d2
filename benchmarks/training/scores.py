"""The one evaluator that scores every tool."""

from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.training.peers import Fitted
from benchmarks.training.protocol import Split, documents_of
from engine.corpus.arrays import Corpus

MIXED_TEXTS = 500
SLIDING_REACHES = (5, 10, 20)
SLIDING_STRIDE = 5


def score(tool: Fitted, data: Split) -> dict[str, float]:
    """Every measure of one trained tool."""
    train, test = (shares(tool.theta(corpus)) for corpus in (data.train, data.test))
    classifier = LogisticRegression(max_iter=1000).fit(np.sqrt(train), data.train_labels)
    windows, unseen = (window_incidence(corpus, len(data.words)) for corpus in (data.train, data.test))
    by_probability, shown = top_words(tool.counts), top_words(tool.shown)
    return {
        "NMI": normalized_mutual_info_score(data.test_labels, test.argmax(1)),
        "Accuracy": classifier.score(np.sqrt(test), data.test_labels),
        "Perplexity": perplexity(tool, data.test),
        **token_accuracies(tool, data, train),
        "NPMI by p(w|t)": npmi(by_probability, windows),
        "NPMI as shown": npmi(shown, windows),
        "NPMI on test": npmi(shown, unseen),
        "Distinct": len(np.unique(shown)) / shown.size,
    }


def shares(weights: np.ndarray, axis: int = 1) -> np.ndarray:
    return (weights + 1e-12) / (weights + 1e-12).sum(axis, keepdims=True)


def top_words(weights: np.ndarray) -> np.ndarray:
    return np.argsort(-weights, axis=0)[:10].T


def perplexity(tool: Fitted, test: Corpus) -> float:
    """θ from each document's first half, mixed with p(t) at the best of three shares, scores the second."""
    documents = documents_of(test)
    theta = shares(tool.theta(Corpus.of([document[: len(document) // 2] for document in documents])))
    rests = [document[len(document) // 2 :] for document in documents]
    phi, prior = shares(tool.counts + 0.01, axis=0), shares(tool.counts.sum(0), axis=0)
    own = np.concatenate([phi[rest] @ row for rest, row in zip(rests, theta, strict=True)])
    general = (phi @ prior)[np.concatenate(rests)]
    return min(np.exp(-np.log((1 - mix) * own + mix * general).mean()) for mix in (0.02, 0.1, 0.3))


def token_accuracies(tool: Fitted, data: Split, train_theta: np.ndarray) -> dict[str, float]:
    """How often a token's topic names its passage's label, in texts joined from four test passages."""
    phi = shares(tool.counts + 0.01, axis=0)

    def by_theta(corpus: Corpus, theta: np.ndarray) -> np.ndarray:
        pairs = zip(documents_of(corpus), theta, strict=True)
        return np.concatenate([(phi[document] * row).argmax(1) for document, row in pairs])

    votes = np.zeros((phi.shape[1], data.train_labels.max() + 1))
    train_tags = tool.tags(data.train) if tool.tags else by_theta(data.train, train_theta)
    np.add.at(votes, (train_tags, np.repeat(data.train_labels, data.train.lengths)), 1)
    texts, truth = mixed_texts(data)

    def accuracy(tags: np.ndarray) -> float:
        return float(np.mean(votes.argmax(1)[tags] == truth))

    if tool.tags:
        return {"Token accuracy": accuracy(tool.tags(texts))}
    slid = (sliding(texts, reach) for reach in SLIDING_REACHES)
    return {
        "Token accuracy": accuracy(by_theta(texts, shares(tool.theta(texts)))),
        "Sliding": max(accuracy(by_theta(middles, shares(tool.theta(around)))) for middles, around in slid),
    }


def mixed_texts(data: Split) -> tuple[Corpus, np.ndarray]:
    """Texts made of the first 40 tokens of four test documents, and each token's label."""
    picks = np.random.default_rng(0).integers(len(data.test), size=(MIXED_TEXTS, 4))
    passages = [document[:40] for document in documents_of(data.test)]
    texts = Corpus.of([np.concatenate([passages[pick] for pick in four]) for four in picks])
    return texts, np.repeat(data.test_labels[picks.ravel()], np.minimum(data.test.lengths, 40)[picks.ravel()])


def sliding(texts: Corpus, reach: int) -> tuple[Corpus, Corpus]:
    """Short runs of tokens, and for each the window that reaches this far from its middle."""
    runs = [(text, start) for text in documents_of(texts) for start in range(0, len(text), SLIDING_STRIDE)]
    middle = SLIDING_STRIDE // 2
    return (
        Corpus.of([text[start : start + SLIDING_STRIDE] for text, start in runs]),
        Corpus.of(
            [text[max(start + middle - reach, 0) : start + middle + reach + 1] for text, start in runs]
        ),
    )


def window_incidence(corpus: Corpus, words: int) -> sparse.csc_matrix:
    """Which words stand in each window of 10 tokens; a shorter document is one window."""
    counts = np.maximum(corpus.lengths - 9, 1)
    starts = np.repeat(corpus.offsets[:-1] - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    positions = np.minimum(
        starts[:, None] + np.arange(10), np.repeat(corpus.offsets[1:] - 1, counts)[:, None]
    )
    cells = (np.repeat(np.arange(len(starts)), 10), corpus.words[positions.ravel()])
    return sparse.csc_matrix((np.ones(positions.size, bool), cells), (len(starts), words))


def npmi(topics: np.ndarray, windows: sparse.csc_matrix) -> float:
    """The mean NPMI over the pairs of each topic's top words."""
    values = []
    for top in topics:
        columns = windows[:, top].astype(float)
        together = (columns.T @ columns).toarray() / windows.shape[0] + 1e-12
        # A word that never occurs counts as occurring once, or its pairs would score high.
        alone = np.maximum(together.diagonal(), 1 / windows.shape[0])
        for u, v in combinations(range(len(top)), 2):
            values.append(np.log(together[u, v] / alone[u] / alone[v]) / -np.log(together[u, v]))
    return float(np.mean(values))
