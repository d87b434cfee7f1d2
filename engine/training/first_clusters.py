"""Clusters of a sample of the corpus: how many subjects it has and, with an encoder, their centres."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.clustering.centres import Centres
from engine.clustering.clusters import MAX_DIMENSIONS, embed, gather_round, tf_idf
from engine.clustering.links import NEIGHBOURS, Neighbourhoods
from engine.clustering.ward import groups_after
from engine.corpus.arrays import Corpus, bags_of, passages
from engine.em.guidance import Guidance
from engine.em.start import CLUSTERED_WORDS, anchors_and_places
from engine.means import Integers

# Finding neighbours costs the square of these.
SAMPLE_DOCUMENTS, SAMPLE_PASSAGES = 12_000, 4_000
# Fewer texts than this show no reliable subjects, and the number of topics follows from the tokens.
FEW_TEXTS, FEW_TEXTS_TOPICS = 60, 20
TEXTS_A_CLUSTER, MAX_CLUSTERS, CLUSTERS_A_TOPIC = 8, 800, 2


class Clustered(NamedTuple):
    """Centres, the documents that they were made from, and the cluster of each."""

    centres: Centres
    documents: Integers
    clusters: Integers


class SampleClusters:
    """With vectors the texts are distinct documents; without, passages."""

    def __init__(self, corpus: Corpus, words: int, seed: int, topics: int | None) -> None:
        self._corpus, self._words, self._topics = corpus, words, topics
        self._random = np.random.default_rng(seed)

    def count(self) -> int:
        """The number of topics that suits the corpus."""
        if len(self._sample) < FEW_TEXTS:
            return min(max(round((len(self._corpus.words) / 50) ** 0.5), 2), FEW_TEXTS_TOPICS)
        count = self._cluster_count(FEW_TEXTS_TOPICS // 2)
        return self._neighbourhoods.count_groups(self._neighbourhoods.clusters(count, self._random), count)

    def centres(self, topics: int, guidance: Guidance) -> Clustered:
        """Small clusters, merged into the topics. Seeded and kept topics gather round their words."""
        anchors, free, places = anchors_and_places(guidance, self._words, topics)
        fixed, count = len(anchors), self._cluster_count(free)
        clusters = fixed + self._neighbourhoods.clusters(count, self._random)
        most = max(len(clusters) // (3 * topics), 1)
        unlike = gather_round(anchors, tf_idf(self._bags), clusters, fixed + count, most)
        merges = self._neighbourhoods.merges(clusters, fixed + count, fixed + free, unlike)
        owners = np.take(places, groups_after(merges, fixed + count))
        centres = Centres.of(self._mean, self._vectors, clusters, owners)
        # Were every cluster like a shunned topic, the text would still have to go somewhere.
        kept = (centres.sizes > 0) & ((owners < topics) | (owners[centres.sizes > 0] == topics).all())
        centres, used = replace(centres, owners=centres.owners % topics).only(kept), kept[clusters]
        return Clustered(centres, self._documents[used], (np.cumsum(kept) - 1)[clusters[used]])

    def _cluster_count(self, topics: int) -> int:
        texts = len(self._sample)
        return min(max(min(texts // TEXTS_A_CLUSTER, MAX_CLUSTERS), CLUSTERS_A_TOPIC * topics), texts)

    @cached_property
    def _documents(self) -> Integers:
        """Copies count once: they would be each other's only neighbours."""
        assert self._corpus.vectors
        vectors = self._corpus.vectors.documents
        fingerprints = (vectors @ self._random.standard_normal((vectors.shape[1], 3), np.float32)).round(3)
        distinct = np.unique(fingerprints, axis=0, return_index=True)[1]
        return np.sort(self._random.permutation(distinct[vectors[distinct].any(1)])[:SAMPLE_DOCUMENTS])

    @cached_property
    def _sample(self) -> Corpus:
        if self._corpus.vectors:
            return self._corpus.select(self._documents)
        cut = passages(self._corpus)
        return cut.select(np.sort(self._random.permutation(len(cut))[:SAMPLE_PASSAGES]))

    @property
    def _vectors(self) -> np.ndarray:
        assert self._sample.vectors
        return self._sample.vectors.documents

    @cached_property
    def _mean(self) -> np.ndarray:
        """As if with one more vector of zeros, so that a lone text does not lie on the mean."""
        return self._vectors.sum(0) / (len(self._vectors) + 1)

    @cached_property
    def _bags(self) -> sparse.csr_array:
        return bags_of(self._sample, self._words)[:, :CLUSTERED_WORDS]

    @cached_property
    def _neighbourhoods(self) -> Neighbourhoods:
        latent, centred = embed(tf_idf(self._bags), MAX_DIMENSIONS, self._random), None
        if self._corpus.vectors:
            latent, centred = latent * (self._sample.lengths > 0)[:, None], self._vectors - self._mean
        # In a small corpus, a full set of neighbours would reach into other topics.
        fitting = len(latent) // (3 * self._topics) if self._topics else len(latent) // 30
        return Neighbourhoods.of(latent, centred, int(np.clip(fitting, 4, NEIGHBOURS)))
