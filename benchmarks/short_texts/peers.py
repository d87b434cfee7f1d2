"""BERTopic and Turftopic, with the encoder that contopic uses. Each gives the test texts' topics."""

from collections.abc import Iterator

import numpy as np
from bertopic import BERTopic
from bertopic.dimensionality import BaseDimensionalityReduction
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from turftopic import GMM, KeyNMF
from umap import UMAP

from benchmarks.short_texts.data import Labelled
from engine.encoder.sources import ENGLISH

# BERTopic's own, to which a seed is added.
UMAP_SETTINGS = {"n_neighbors": 15, "n_components": 5, "min_dist": 0.0, "metric": "cosine"}


class Peers:
    def __init__(self, data: Labelled) -> None:
        self._data, self._encoder = data, SentenceTransformer(ENGLISH)
        self._train, self._test = self._encoder.encode(data.train), self._encoder.encode(data.test)

    def topics(self, seed: int) -> Iterator[tuple[str, np.ndarray]]:
        data, count = self._data, self._data.topics
        umap = UMAP_SETTINGS | {"random_state": seed}
        for name, reduction, clustering in [
            ("BERTopic", UMAP(**umap), None),
            ("UMAP + k-means", UMAP(**umap), KMeans(count, random_state=seed)),
            ("k-means", BaseDimensionalityReduction(), KMeans(count, random_state=seed)),
        ]:
            model = BERTopic(umap_model=reduction, hdbscan_model=clustering).fit(data.train, self._train)
            yield name, np.array(model.transform(data.test, self._test)[0])
        for name, model in [
            ("KeyNMF", KeyNMF(count, encoder=self._encoder, random_state=seed)),
            ("GMM", GMM(count, encoder=self._encoder, dimensionality_reduction=PCA(20), random_state=seed)),
        ]:
            model.fit(data.train, embeddings=self._train)
            yield name, model.transform(data.test, embeddings=self._test).argmax(1)
