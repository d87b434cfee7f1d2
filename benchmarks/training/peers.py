"""The peers behind one face. Each takes its input in its own form before its clock starts."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from benchmarks.training.protocol import bag_of_words, documents_of
from engine.corpus.arrays import Corpus


@dataclass(frozen=True)
class Fitted:
    """A trained tool: n_wt, the score by which it shows words, and its own inference."""

    seconds: float
    counts: np.ndarray
    shown: np.ndarray
    theta: Callable[[Corpus], np.ndarray]
    tags: Callable[[Corpus], np.ndarray] | None = None


def artm_batches(corpus: Corpus, words: int):
    """The corpus as BigARTM's batches, in the working directory."""
    import artm

    folder = Path(mkdtemp(dir="."))
    bag = bag_of_words(corpus, words)
    with (folder / "corpus.vw").open("w") as file:
        for number, (start, end) in enumerate(pairwise(bag.indptr)):
            pairs = zip(bag.indices[start:end], bag.data[start:end], strict=True)
            print(number, *(f"{word}:{count:.0f}" for word, count in pairs), file=file)
    return artm.BatchVectorizer(
        data_path=str(folder / "corpus.vw"),
        data_format="vowpal_wabbit",
        target_folder=str(folder / "batches"),
    )


def bigartm(corpus: Corpus, words: int, topics: int, seed: int, steps: int = 30) -> Fitted:
    """Offline passes."""
    import artm

    batches = artm_batches(corpus, words)
    began = time.perf_counter()
    model = artm.ARTM(
        num_topics=topics, dictionary=batches.dictionary, seed=seed, theta_columns_naming="title"
    )
    model.fit_offline(batches, num_collection_passes=steps)
    seconds = time.perf_counter() - began
    table = model.get_phi(model_name=model.model_nwt)
    counts = np.zeros((words, topics))
    counts[[int(word if isinstance(word, str) else word[1]) for word in table.index]] = table.to_numpy()

    def theta(documents: Corpus) -> np.ndarray:
        columns = model.transform(artm_batches(documents, words))
        return columns[[str(number) for number in range(len(documents))]].to_numpy().T

    return Fitted(seconds, counts, counts, theta)


def tomotopy_model(corpus: Corpus, topics: int, seed: int):
    """An untrained model that holds the corpus."""
    import tomotopy

    model = tomotopy.LDAModel(k=topics, seed=seed)
    for document in documents_of(corpus):
        model.add_doc(document.astype(str).tolist())
    return model


def tomotopy_lda(corpus: Corpus, words: int, topics: int, seed: int, steps: int = 1000) -> Fitted:
    """Gibbs sweeps."""
    model = tomotopy_model(corpus, topics, seed)
    began = time.perf_counter()
    model.train(steps)
    seconds = time.perf_counter() - began
    counts = np.zeros((words, topics))
    ids = np.array(model.used_vocabs, int)
    for document in model.docs:
        np.add.at(counts, (ids[np.array(document.words)], np.array(document.topics)), 1)

    def theta(documents: Corpus) -> np.ndarray:
        made = [model.make_doc(document.astype(str).tolist()) for document in documents_of(documents)]
        return np.array(model.infer(made)[0])

    return Fitted(seconds, counts, counts, theta)


def nmf(corpus: Corpus, words: int, topics: int, seed: int, steps: int = 200) -> Fitted:
    """NMF on tf-idf; its factors are rescaled into counts and shares."""
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfTransformer

    bag = bag_of_words(corpus, words)
    began = time.perf_counter()
    tfidf, model = TfidfTransformer(), NMF(topics, max_iter=steps, random_state=seed)
    loadings = model.fit_transform(tfidf.fit_transform(bag))
    seconds = time.perf_counter() - began
    mass = model.components_.T * loadings.sum(0)

    def theta(documents: Corpus) -> np.ndarray:
        return model.transform(tfidf.transform(bag_of_words(documents, words))) * model.components_.sum(1)

    return Fitted(seconds, mass * len(corpus.words) / mass.sum(), mass, theta)


PEERS = {"BigARTM": bigartm, "tomotopy": tomotopy_lda, "NMF": nmf}
